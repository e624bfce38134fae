"""The library that every Evenhand service shares: events, settings, bus, store and model client."""
