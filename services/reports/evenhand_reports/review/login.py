"""Staff sign in with a token that has the `review` scope, or come through an authenticating proxy.

The session lives in a signed cookie, so any replica can serve it. It holds a keyed hash of the
token, and so ends the moment that the token is rotated out. Signing out is
stored, so that a copy of the cookie ends with it.
"""

import hashlib
import hmac
import secrets
from dataclasses import asdict, dataclass, field
from datetime import timedelta

import sqlalchemy as sa
from fastapi import Request, Response
from itsdangerous import BadData, URLSafeTimedSerializer

from evenhand.events.internal import now
from evenhand.service.access import Tokens
from evenhand.store import Store, insert_new
from evenhand.store.tables.reports import sign_outs
from evenhand_reports.review.identity import Identities

HOME = "/review"
_COOKIE = "evenhand_review"
_SECONDS = 8 * 3600


@dataclass(frozen=True)
class Visitor:
    """One who has not signed in has a CSRF token too, for the login form."""

    csrf: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    name: str = ""
    proof: str = ""
    """Empty for one whom the proxy has signed in."""

    def sent(self, csrf: str) -> bool:
        return hmac.compare_digest(self.csrf.encode(), csrf.encode(errors="replace"))


class Login:
    def __init__(self, key: str, store: Store, *, https: bool) -> None:
        self._key, self._store, self._https = key, store, https
        self._identities = Identities()
        self._signer = URLSafeTimedSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})

    async def visitor(self, request: Request) -> Visitor:
        """Their `name` is empty unless they are signed in."""
        if name := self._identities.proxied(request):
            return Visitor(self._proof(f"proxied {name}"), name)
        try:
            found = Visitor(**self._signer.loads(request.cookies.get(_COOKIE, ""), _SECONDS))
        except BadData:
            return Visitor()
        tokens: Tokens = request.app.state.tokens
        proofs = (
            self._proof(token)
            for token, scopes in tokens.granted()
            if "review" in scopes and tokens.owner(token) in (None, found.name)
        )
        valid = any(hmac.compare_digest(proof, found.proof) for proof in proofs)
        ended = sign_outs.select().filter_by(sign_in=self._proof(found.csrf))
        if valid and not await self._store.read(lambda db: db.execute(ended).first()):
            return found
        return Visitor(found.csrf)

    async def sign_out(self, visitor: Visitor) -> None:
        def end(connection: sa.Connection) -> None:
            lapsed = sign_outs.c.ended_at < now() - timedelta(seconds=2 * _SECONDS)
            connection.execute(sign_outs.delete().where(lapsed))
            ended = {"sign_in": self._proof(visitor.csrf), "ended_at": now()}
            insert_new(connection, sign_outs, [ended])

        if visitor.proof:
            await self._store.write(end)

    def sign_in(self, request: Request, name: str, token: str) -> Visitor | None:
        if "review" not in request.app.state.tokens.scopes(token):
            return None
        return Visitor(name=name, proof=self._proof(token))

    def remember(self, request: Request, response: Response, visitor: Visitor) -> Response:
        response.set_cookie(
            _COOKIE,
            self._signer.dumps(asdict(visitor)),
            path=HOME,
            httponly=True,
            samesite="lax",
            secure=self._https or request.url.scheme == "https",
        )
        return response

    def _proof(self, token: str) -> str:
        return hmac.digest(self._key.encode(), token.encode(errors="replace"), "sha256").hex()
