"""Who a reviewer is: staff sign in with a token, or come through an authenticating proxy.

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

from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.fairness.sessions import fold, tidy
from evenhand.service.access import Tokens
from evenhand.store import Store, insert_new
from evenhand.store.tables.reports import sign_outs
from evenhand_reports.settings import ReportSettings

PROXY_SECRET = "X-Evenhand-Proxy-Secret"  # noqa: S105 (a header's name)
_LONGEST_NAME = 100
HOME = "/review"
_COOKIE = "evenhand_review"
_SECONDS = 8 * 3600


class Identities:
    def __init__(self) -> None:
        settings = ReportSettings.load()
        self._header, self._secret = settings.proxy_user_header, settings.proxy_secret

    def proxied(self, request: Request) -> str:
        """Anyone can send the header, so it is believed only beside the proxy's secret."""
        if not (self._header and self._secret):
            return ""
        offered = request.headers.get(PROXY_SECRET, "").encode("latin-1")
        names = request.headers.getlist(self._header)  # two, if the proxy let a visitor's through
        known = [own.strip().encode() for own in self._secret.get_secret_value().split(",")]
        if len(names) != 1 or not any(own and hmac.compare_digest(own, offered) for own in known):
            return ""
        name = tidy(names[0].encode("latin-1").decode(errors="replace"))
        return name if name.isprintable() and len(name) <= _LONGEST_NAME else ""

    def caller(self, request: Request) -> str:
        """Of the API. It is empty for one who has only a shared token."""
        token = request.headers.get("Authorization", "").partition(" ")[2].strip()
        tokens: Tokens = request.app.state.tokens
        return tokens.owner(token) or self.proxied(request)


def typed_name(request: Request, name: str) -> str:
    """A name that comes with a shared token."""
    tokens: Tokens = request.app.state.tokens
    if not name:
        raise InputError("Give the `reviewer`'s name, or use a token of their own.")
    if fold(name) in {fold(owner) for owner, _ in tokens.reviewers()}:
        raise InputError("That name belongs to a reviewer who has a token of their own. Use it.")
    return name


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
