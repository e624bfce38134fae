"""Finding the running service that a command is meant for."""

import os
from pathlib import Path

from evenhand.errors import SetupError
from evenhand.settings import Settings
from evenhand_cli.folder import Folder


def credentials(url: str | None, data: Path | None) -> tuple[str, str]:
    """The address and token to use. `up`'s own token is sent to `up` and nowhere else."""
    settings = Settings.load(data=data)
    folder = Folder(settings.data)
    own = folder.announced.get("url")
    url = (url or own or f"http://127.0.0.1:{settings.port}").rstrip("/")
    is_own = url.replace("//localhost:", "//127.0.0.1:") == own
    token = os.environ.get("EVENHAND_TOKEN") or (folder.read("token") if is_own else None)
    if not token:
        raise SetupError(f"Set EVENHAND_TOKEN to a token for {url}, or start `evenhand up`.")
    return url, token.strip()
