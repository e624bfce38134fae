"""Users' spreadsheets as events."""
