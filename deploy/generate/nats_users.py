"""The NATS account and its users, in the server's configuration language."""

from collections.abc import Sequence
from textwrap import indent

from evenhand.bus.permissions import Permissions, users


def config() -> str:
    listed = "".join(_user(name, permissions) for name, permissions in users().items())
    account = f"jetstream: enabled\n{_block('users: [', listed, ']')}"
    return _block("accounts {", _block("EVENHAND {", account, "}"), "}")


def _user(name: str, permissions: Permissions) -> str:
    allowed = _allowed("publish", permissions.publish) + _allowed(
        "subscribe", permissions.subscribe
    )
    login = f"user: {name}\npassword: $NATS_{name.upper()}_PASSWORD\n"
    return _block("{", login + _block("permissions {", allowed, "}"), "}")


def _allowed(action: str, subjects: Sequence[str]) -> str:
    return _block(f"{action}: [", "".join(f'"{subject}"\n' for subject in subjects), "]")


def _block(opening: str, body: str, closing: str) -> str:
    return f"{opening}\n{indent(body, '  ')}{closing}\n"
