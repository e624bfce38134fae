"""Signed, expiring links. One names a student by their keyed hash, and opens nothing else."""

import hashlib
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from itsdangerous import BadData, URLSafeSerializer

from evenhand.errors import InputError
from evenhand.events.internal import now

PREFIX = "/report"


class Link(NamedTuple):
    url: str
    expires_at: datetime


class BadLinkError(InputError):
    def __init__(self, *, expired: bool) -> None:
        super().__init__("The link has expired." if expired else "The link is not one of ours.")
        self.expired = expired


class Links:
    def __init__(self, key: str, life: timedelta) -> None:
        self._life = life
        self._signer = URLSafeSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})

    def issue(self, base_url: str, student_key: str) -> Link:
        expiry = int((now() + self._life).timestamp())
        token = self._signer.dumps([student_key, expiry])
        return Link(f"{base_url.rstrip('/')}{PREFIX}/{token}", datetime.fromtimestamp(expiry, UTC))

    def student_key(self, token: str) -> str:
        try:
            student_key, expiry = self._signer.loads(token)
        except BadData:
            raise BadLinkError(expired=False) from None
        if now().timestamp() > expiry:
            raise BadLinkError(expired=True)
        return str(student_key)
