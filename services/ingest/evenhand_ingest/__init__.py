"""Ingest: checks, de-identifies and publishes what arrives."""

import evenhand  # noqa: F401 (keeps the imports of earlier releases working)
