"""Where and when a gap arose, and whether regrading has mended it."""
