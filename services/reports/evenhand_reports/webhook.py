"""Posting each `report.ready` notice to the platform, signed as Standard Webhooks specifies."""

import base64
import binascii
import functools
import hmac
import ssl
from collections.abc import Sequence
from http import HTTPStatus

import httpx
import sqlalchemy as sa
from prometheus_client import CollectorRegistry, Counter

from evenhand.errors import EvenhandError, SetupError, UnavailableError
from evenhand.events.internal import now
from evenhand.events.reports import ReportReady
from evenhand.store import Store, pause
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.reports import standing_results
from evenhand_reports.history import folded
from evenhand_reports.standing import WithheldResults

_ENCODED = "whsec_"
_TIMEOUT_SECONDS = 15
_GIVE_WAY_SECONDS = 0.05
_TRY_LATER = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def keys_of(secrets: str) -> list[bytes]:
    """A secret that starts with `whsec_` is base64; any other is used as it is written."""
    try:
        keys = [
            base64.b64decode(secret.removeprefix(_ENCODED), validate=True)
            if secret.startswith(_ENCODED)
            else secret.encode()
            for secret in map(str.strip, secrets.split(","))
        ]
    except (binascii.Error, ValueError):
        raise SetupError("EVENHAND_WEBHOOK_SECRET starts with whsec_ but is not base64.") from None
    if not all(keys):
        raise SetupError("EVENHAND_WEBHOOK_SECRET lists an empty secret.")
    return keys


def signed(keys: Sequence[bytes], message_id: str, timestamp: int, body: bytes) -> dict[str, str]:
    content = f"{message_id}.{timestamp}.".encode() + body
    digests = (base64.b64encode(hmac.digest(key, content, "sha256")).decode() for key in keys)
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": " ".join(f"v1,{digest}" for digest in digests),
    }


class Webhook:
    """An outage is waited out, however long. A refusal is retried, then left as a dead letter."""

    def __init__(self, url: str, secrets: str, store: Store, registry: CollectorRegistry) -> None:
        self._url, self._keys, self._store = url, keys_of(secrets), store
        self._deliveries = Counter(
            "evenhand_webhook_deliveries", "Tries, by outcome.", ["outcome"], registry=registry
        )
        for outcome in ("delivered", "deferred", "refused"):
            self._deliveries.labels(outcome)

    async def deliver(self, notice: ReportReady) -> None:
        key = notice.student_key
        if work_id := await self._store.read_about(key, lambda db: _withdrawn_work(db, notice)):
            # Its score is then regraded, and the notice of that takes this one's place.
            untold = standing_results.update().filter_by(work_id=work_id, review=0)
            await self._store.write(lambda db: db.execute(untold.values(announced=False)))
            return
        try:
            response = await self._post(notice)
        except httpx.RequestError as error:
            self._deliveries.labels("deferred").inc()
            raise UnavailableError(
                f"The webhook did not answer ({type(error).__name__})."
            ) from None
        answered = f"The webhook answered {response.status_code}."
        if response.is_server_error or response.status_code in _TRY_LATER:
            self._deliveries.labels("deferred").inc()
            wait = response.headers.get("Retry-After", "")
            raise UnavailableError(answered, float(wait) if wait.isdecimal() else None)
        if not response.is_success:
            self._deliveries.labels("refused").inc()
            raise EvenhandError(answered)
        self._deliveries.labels("delivered").inc()

    async def _post(self, notice: ReportReady) -> httpx.Response:
        body = notice.model_dump_json(exclude={"student_key"}).encode()
        headers = signed(self._keys, notice.id, int(now().timestamp()), body)
        headers["Content-Type"] = "application/json"
        async with (
            httpx.AsyncClient(verify=_certificates(), timeout=_TIMEOUT_SECONDS) as client,
            client.stream("POST", self._url, content=body, headers=headers) as response,
        ):
            return response  # its body is never read, whatever its size


def _withdrawn_work(connection: sa.Connection, notice: ReportReady) -> str | None:
    """The notice's work, if its version has been withdrawn since. One that is paused waits."""
    pause.require_running(connection)
    if not (withheld := WithheldResults.read(connection)).embargo:
        return None
    work_id, _, review = notice.id.partition("-")
    version = connection.scalar(sa.select(assessments.c.version).filter_by(work_id=work_id))
    if review == "0" and version in withheld.embargo.withdrawn:
        return work_id
    if folded(notice.course) in withheld.subjects(connection, notice.student_key):
        raise UnavailableError("The notice's scores are paused.", _GIVE_WAY_SECONDS)
    return None


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
