import os
from pathlib import Path

import pytest

pytest_plugins = [
    "tests.support.browser",
    "tests.support.servers",
    "tests.support.scripted_model",
    "tests.support.stack",
]

PUBLIC_DATA = Path(os.environ.get("PUBLIC_DATA") or Path(__file__).parents[2] / "shared/data")


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_outside(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("EVENHAND_") and name != "EVENHAND_CACHE":
                patch.delenv(name)
        patch.setenv("EVENHAND_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("EVENHAND_TOMBSTONES", str(tmp_path_factory.mktemp("tombstones")))
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which is kept beside the project and not in it."""
    if not PUBLIC_DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"The public data is not at {PUBLIC_DATA}; set PUBLIC_DATA.")
    return PUBLIC_DATA
