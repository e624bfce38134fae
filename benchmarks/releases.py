"""Running another checkout's code with this one's Python and libraries."""

import os
from pathlib import Path


def environment(tree: Path) -> dict[str, str]:
    folders = (tree / "shared", tree / "cli", tree / "studies", *tree.glob("services/*"))
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
