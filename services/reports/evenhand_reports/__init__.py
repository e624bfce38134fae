"""Reports: Progress Reports, feedback and the review queue."""

import evenhand  # noqa: F401 (keeps the imports of earlier releases working)
