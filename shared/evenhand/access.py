"""Bearer tokens. With none configured, every `/v1` route is closed."""

import hmac
from typing import Annotated, Any, Literal

from fastapi import Depends, HTTPException, Request, status
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import Field, SecretStr

from evenhand.settings import Environment

Scope = Literal["send", "read", "review", "admin"]

_bearer = HTTPBearer(auto_error=False)


class Tokens(Environment):
    token: SecretStr | None = Field(default=None, description="May do everything.")

    def scopes(self, offered: str) -> frozenset[Scope]:
        if self.token and hmac.compare_digest(
            self.token.get_secret_value().encode(), offered.encode(errors="replace")
        ):
            return frozenset(("send", "read", "review", "admin"))
        return frozenset()


def require(scope: Scope) -> Any:
    """A route dependency: `@router.get(path, dependencies=[require("read")])`."""

    async def check(
        request: Request, offered: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
    ) -> None:
        scopes = request.app.state.tokens.scopes(offered.credentials) if offered else frozenset()
        if not scopes:
            raise HTTPException(
                status.HTTP_401_UNAUTHORIZED,
                "Send a valid token as `Authorization: Bearer TOKEN`.",
                headers={"WWW-Authenticate": "Bearer"},
            )
        if scope not in scopes:
            raise HTTPException(status.HTTP_403_FORBIDDEN, f"This needs the `{scope}` scope.")

    return Depends(check)
