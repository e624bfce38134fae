"""Saying why a YAML file that someone wrote cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager

import yaml
from pydantic import ValidationError

from evenhand.errors import EvenhandError, SetupError
from evenhand.validation import explained


@contextmanager
def reading(named: str, kind: type[EvenhandError] = SetupError, advice: str = "") -> Iterator[None]:
    """For the block that loads and validates the file which `named` describes."""
    try:
        yield
    except OSError as error:
        why = f"it cannot be read ({error.strerror})"
    except yaml.YAMLError as error:
        why = f"it is not valid YAML: {' '.join(str(error).split())}"
    except ValidationError as error:
        why = explained(error)
    else:
        return
    raise kind(f"{named} is not usable: {why}. {advice}".strip())
