"""Who a reviewer is, where that need not be taken on trust."""

import hmac

from fastapi import Request

from evenhand.errors import InputError
from evenhand.fairness.groups import fold, tidy
from evenhand.service.access import Tokens
from evenhand_reports.settings import ReportSettings

PROXY_SECRET = "X-Evenhand-Proxy-Secret"  # noqa: S105 (a header's name)
_LONGEST_NAME = 100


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
