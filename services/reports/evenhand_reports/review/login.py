"""Staff sign in with their name and a token that has the `review` scope.

The session lives in a signed cookie, so any replica can serve it. It holds a keyed hash of the
token, and so ends the moment that the token is rotated out.
"""

import hashlib
import hmac
import secrets
from dataclasses import asdict, dataclass, field

from fastapi import Request, Response
from itsdangerous import BadData, URLSafeTimedSerializer

from evenhand.service.access import Tokens

HOME = "/review"
_COOKIE = "evenhand_review"
_SECONDS = 8 * 3600


@dataclass(frozen=True)
class Visitor:
    """One who has not signed in has a CSRF token too, for the login form."""

    csrf: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    name: str = ""
    proof: str = ""

    def sent(self, csrf: str) -> bool:
        return hmac.compare_digest(self.csrf.encode(), csrf.encode(errors="replace"))


class Login:
    def __init__(self, key: str, *, https: bool) -> None:
        self._key, self._https = key, https
        self._signer = URLSafeTimedSerializer(key, signer_kwargs={"digest_method": hashlib.sha256})

    def visitor(self, request: Request) -> Visitor:
        """Their `name` is empty unless they are signed in."""
        try:
            found = Visitor(**self._signer.loads(request.cookies.get(_COOKIE, ""), _SECONDS))
        except BadData:
            return Visitor()
        tokens: Tokens = request.app.state.tokens
        proofs = (self._proof(token) for token, scopes in tokens.granted() if "review" in scopes)
        valid = any(hmac.compare_digest(proof, found.proof) for proof in proofs)
        return found if valid else Visitor(found.csrf)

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
