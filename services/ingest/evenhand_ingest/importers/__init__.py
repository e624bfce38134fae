"""Users' files as events: JSON, tables, transcripts and what a video call leaves."""
