"""Ingest: checks, de-identifies and publishes what arrives."""
