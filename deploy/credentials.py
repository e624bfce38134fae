"""Makes a deployment's passwords and tokens, in a folder that git ignores.

    python3 deploy/credentials.py compose --model MODEL
    python3 deploy/credentials.py kubernetes --model MODEL

It needs only the standard library. Values that you already have come from the environment, which
keeps them out of the shell's history:

    EVENHAND_DATABASE_URL  kubernetes: a user who owns the database and has CREATEROLE
    EVENHAND_API_KEY       the model provider's key
    PAGERDUTY_KEY          an Events API v2 routing key
    SLACK_URL              an incoming webhook
    WEBHOOK_URL            receives every alert
    HEARTBEAT_URL          a dead man's switch

An alert receiver whose variable is unset sends nothing.
"""

import argparse
import json
import os
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

SERVICES = ("ingest", "grader", "critic", "monitor", "reports")
NATS_USERS = (*SERVICES, "migrate", "platform")
TOKENS = ("TOKEN", "SEND_TOKEN", "READ_TOKEN", "ANALYSE_TOKEN", "REVIEW_TOKEN", "ADMIN_TOKEN")
FOLDERS = {"compose": "compose/secrets", "kubernetes": "k8s/secrets"}
NATS_HOSTS = {
    "compose": ("nats:4222",),
    "kubernetes": tuple(f"evenhand-nats-{node}.evenhand-nats:4222" for node in range(3)),
}
# In the order of the receivers in alertmanager.yaml.
ALERTING = ("PAGERDUTY_KEY", "SLACK_URL", "WEBHOOK_URL", "HEARTBEAT_URL")
UNUSED = Path(__file__).parent / "k8s/components/monitoring/unused-receivers.json"

Secrets = dict[str, dict[str, str]]


def password() -> str:
    """It starts with a letter, or NATS would try to read it as a number."""
    return f"p{secrets.token_hex(24)}"


def accounts(database_url: str, nats_hosts: Sequence[str]) -> Secrets:
    """Each service's own way into the broker and the store, and what those two must know."""
    nats = {user: password() for user in (*NATS_USERS, "route")}
    roles = {service: password() for service in SERVICES}
    made = {"nats": {f"NATS_{user.upper()}_PASSWORD": word for user, word in nats.items()}}
    for user in NATS_USERS:
        servers = (f"nats://{user}:{nats[user]}@{host}" for host in nats_hosts)
        made[user] = {"EVENHAND_NATS_URL": ",".join(servers)}
    address = urlsplit(database_url)
    for service, word in roles.items():
        login = f"evenhand_{service}:{word}@{address.netloc.rpartition('@')[2]}"
        made[service]["EVENHAND_DATABASE_URL"] = address._replace(netloc=login).geturl()
    made["migrate"]["EVENHAND_DATABASE_URL"] = database_url
    made["migrate"]["EVENHAND_ROLE_PASSWORDS"] = json.dumps(roles)
    made["tokens"] = {f"EVENHAND_{name}": password() for name in TOKENS}
    return made


def for_compose(model: Mapping[str, str], alerting: Mapping[str, str]) -> dict[str, str]:
    owner = password()
    made = accounts(f"postgresql://evenhand:{owner}@postgres/evenhand", NATS_HOSTS["compose"])
    made["model"] = dict(model)
    made["postgres"] = {"POSTGRES_USER": "evenhand", "POSTGRES_PASSWORD": owner}
    made["grafana"] = {"GF_SECURITY_ADMIN_PASSWORD": password()}
    files = {f"{name}.env": _lines(values, quote="'") for name, values in made.items()}
    return files | {f"alerting/{key}": value for key, value in alerting.items()}


def for_kubernetes(
    database_url: str, model: Mapping[str, str], alerting: Mapping[str, str]
) -> dict[str, str]:
    made = accounts(database_url, NATS_HOSTS["kubernetes"])
    made |= {"model": dict(model), "alerting": {key: own for key, own in alerting.items() if own}}
    made["metrics"] = {"EVENHAND_METRICS_TOKEN": password()}
    kustomization = {
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "namespace": "evenhand",
        "generatorOptions": {"disableNameSuffixHash": True},
        "secretGenerator": [{"name": f"evenhand-{name}", "envs": [f"{name}.env"]} for name in made],
    }
    files = {f"{name}.env": _lines(values) for name, values in made.items()}
    files[UNUSED.name] = _unused_receivers(alerting)
    return files | {"kustomization.yaml": json.dumps(kustomization, indent=2)}


def _unused_receivers(alerting: Mapping[str, str]) -> str:
    """A patch, since the operator refuses the whole AlertmanagerConfig if a secret is missing."""
    steps: list[dict[str, object]] = [
        {"op": "test", "path": "/kind", "value": "AlertmanagerConfig"}
    ]
    for place, (key, value) in enumerate(alerting.items()):
        path, name = f"/spec/receivers/{place}", key.partition("-")[0]
        if not value:
            steps.append({"op": "test", "path": f"{path}/name", "value": name})
            steps.append({"op": "replace", "path": path, "value": {"name": name}})
    return "[\n" + ",\n".join(f"  {json.dumps(step)}" for step in steps) + "\n]\n"


def _lines(values: Mapping[str, str], quote: str = "") -> str:
    return "".join(f"{name}={quote}{value}{quote}\n" for name, value in values.items())


def _write(folder: Path, files: Mapping[str, str]) -> None:
    """The folder keeps other users out. Alertmanager, which is one, is given a part of it."""
    folder.mkdir(mode=0o700, parents=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        (folder / name).chmod(0o644 if "/" in name else 0o600)
        if "/" in name:
            (folder / name).parent.chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("target", choices=FOLDERS)
    parser.add_argument("--model", required=True, help="any litellm name, or `simulator`")
    parser.add_argument("--api-base", help="the model server's address")
    parser.add_argument("--folder", type=Path, help="where to write, if not beside the target")
    chosen = parser.parse_args()
    folder = chosen.folder or Path(__file__).parent / FOLDERS[chosen.target]
    if folder.exists():
        parser.error(f"{folder} exists. Edit its files, or remove it to replace every secret.")

    given = {name: value.strip() for name, value in os.environ.items() if value.strip()}
    offered = {
        "EVENHAND_MODEL": chosen.model,
        "EVENHAND_API_BASE": chosen.api_base,
        "EVENHAND_API_KEY": given.get("EVENHAND_API_KEY"),
    }
    model = {name: value for name, value in offered.items() if value}
    alerting = {name.lower().replace("_", "-"): given.get(name, "") for name in ALERTING}
    if chosen.target == "compose":
        _write(folder, for_compose(model, alerting))
    else:
        database_url = given.get("EVENHAND_DATABASE_URL", "")
        if not database_url.startswith("postgres") or not urlsplit(database_url).path.strip("/"):
            parser.error("Set EVENHAND_DATABASE_URL to postgresql://USER:PASSWORD@HOST/DATABASE.")
        _write(folder, for_kubernetes(database_url, model, alerting))
        if chosen.folder:
            print(f"Copy {folder / UNUSED.name} to {UNUSED}.")
        else:
            (folder / UNUSED.name).replace(UNUSED)
    print(f"Wrote {folder}. The API's tokens are in tokens.env.")
    for name in ALERTING:
        if name not in given:
            print(f"{name} is not set, so no alert will be delivered there.")


if __name__ == "__main__":
    main()
