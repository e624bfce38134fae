"""Studies that are run by hand."""

import evenhand  # noqa: F401 (keeps the imports of earlier releases working)
