"""Runs the command with the monitor's windows shrunk, so that a short run fills them.

python -m benchmarks.flow.small_windows SESSIONS python -m evenhand_cli ARGUMENTS...
"""

import sys
from unittest.mock import patch

from evenhand_cli.main import main
from evenhand_monitor.analyses.gaps import ledger, series

if __name__ == "__main__":
    window = int(sys.argv[1])
    del sys.argv[1 : sys.argv.index("evenhand_cli") + 1]
    with (
        patch.object(series, "SESSIONS_KEPT", window),
        patch.object(ledger, "SESSIONS_SEEN", window),
    ):
        main()
