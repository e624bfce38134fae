"""Where the benchmarks find public data sets."""

import argparse
import os
from pathlib import Path


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("PUBLIC_DATA", "../shared/data")
    )
