"""Bearer tokens and their scopes. With no token configured, every `/v1` route is closed."""

import base64
import hashlib
import hmac
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal, get_args

from fastapi import Depends, HTTPException, Request, status
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import Field, SecretStr, field_validator

from evenhand.settings import Environment

Scope = Literal["send", "read", "analyse", "review", "admin"]

_LONGEST_NAME = 100
_bearer = HTTPBearer(auto_error=False)


class Tokens(Environment):
    """Each setting may list several tokens, separated by commas, which is how one is rotated."""

    token: SecretStr | None = Field(default=None, description="A token with every scope.")
    send_token: SecretStr | None = Field(default=None, description="A token with the `send` scope.")
    read_token: SecretStr | None = Field(
        default=None,
        description="A token with the `read` scope.",
    )
    analyse_token: SecretStr | None = Field(
        default=None,
        description="A token with the `analyse` scope.",
    )
    review_token: SecretStr | None = Field(
        default=None,
        description="A token with the `review` scope.",
    )
    reviewer_tokens: SecretStr | None = Field(
        default=None, description="A review token for each reviewer: `NAME=TOKEN,NAME=TOKEN`."
    )
    admin_token: SecretStr | None = Field(
        default=None,
        description="A token with the `admin` scope.",
    )

    @field_validator("reviewer_tokens")
    @classmethod
    def _each_has_one_owner(cls, setting: SecretStr | None) -> SecretStr | None:
        pairs = _named(setting)
        if not all(token and 0 < len(name) <= _LONGEST_NAME for name, token in pairs):
            raise ValueError("write it as NAME=TOKEN,NAME=TOKEN")
        if len({token for _, token in pairs}) < len(set(pairs)):
            raise ValueError("two reviewers have the same token")
        return setting

    def reviewers(self) -> list[tuple[str, str]]:
        """Each name with its token. A name has two while its token is rotated."""
        return _named(self.reviewer_tokens)

    def owner(self, offered: str) -> str | None:
        """The reviewer whose own token this is."""
        digest = _digest(offered)
        found = [
            name for name, own in self.reviewers() if hmac.compare_digest(_digest(own), digest)
        ]
        return found[0] if found else None

    def granted(self) -> Iterator[tuple[str, frozenset[Scope]]]:
        """Every configured token, with what it may do. No scope implies another."""
        for token in _listed(self.token):
            yield token, frozenset(get_args(Scope))
        for scope in get_args(Scope):
            for token in _listed(getattr(self, f"{scope}_token")):
                yield token, frozenset((scope,))
        for _, token in self.reviewers():
            yield token, frozenset(("review",))

    def scopes(self, offered: str) -> frozenset[Scope]:
        # Digests are of one length, and all are compared, so the time taken tells nothing.
        digest = _digest(offered)
        return frozenset(
            scope
            for token, scopes in self.granted()
            if hmac.compare_digest(_digest(token), digest)
            for scope in scopes
        )


class MetricsAccess(Environment):
    metrics_token: SecretStr | None = Field(
        default=None,
        description="If set, `/metrics` and the monitor's page need it, or a token that may read.",
    )

    def admits(self, offered: str, tokens: Tokens) -> bool:
        listed, digest = _listed(self.metrics_token), _digest(offered)
        matches = [hmac.compare_digest(_digest(token), digest) for token in listed]
        return not listed or any(matches) or "read" in tokens.scopes(offered)


def _listed(setting: SecretStr | None) -> list[str]:
    tokens = setting.get_secret_value().split(",") if setting else []
    return [token.strip() for token in tokens if token.strip()]


def _named(setting: SecretStr | None) -> list[tuple[str, str]]:
    pairs = (pair.partition("=") for pair in _listed(setting))
    return [(name.strip(), token.strip()) for name, _, token in pairs]


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="surrogatepass")).digest()


async def _granted(
    request: Request, offered: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> frozenset[Scope]:
    tokens: Tokens = request.app.state.tokens
    if offered and (scopes := tokens.scopes(offered.credentials)):
        return scopes
    raise HTTPException(
        status.HTTP_401_UNAUTHORIZED,
        "Send a valid token as `Authorization: Bearer TOKEN`.",
        headers={"WWW-Authenticate": "Bearer"},
    )


_Granted = Annotated[frozenset[Scope], Depends(_granted)]


def require(*any_of: Scope) -> Any:
    """A route dependency: `@router.get(path, dependencies=[require("read")])`."""

    async def check(scopes: _Granted) -> None:
        if scopes.isdisjoint(any_of):
            named = " or ".join(f"`{scope}`" for scope in any_of)
            raise HTTPException(status.HTTP_403_FORBIDDEN, f"This needs the {named} scope.")

    return Depends(check)


async def _may_analyse(scopes: _Granted) -> bool:
    return "analyse" in scopes


Exact = Annotated[bool, Depends(_may_analyse)]
"""A route's parameter: whether the caller gets exact figures, and not those in steps of ten."""


def _offered(authorization: str) -> str:
    """A bearer token, or the password that a browser sends."""
    scheme, _, credentials = authorization.strip().partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).decode().partition(":")[2].strip()
    return credentials.strip() if scheme.lower() == "bearer" else ""


async def _check_viewer(request: Request) -> None:
    state, offered = request.app.state, _offered(request.headers.get("Authorization", ""))
    if not state.metrics_access.admits(offered, state.tokens):
        raise HTTPException(
            status.HTTP_401_UNAUTHORIZED,
            "Send the metrics token as `Authorization: Bearer TOKEN`, or as a password.",
            headers={"WWW-Authenticate": 'Basic realm="Evenhand", charset="UTF-8"'},
        )


viewer: Any = Depends(_check_viewer)
"""A dependency of the routes that are open unless the operator has set a metrics token."""
