"""Whether one group's whiteboard images go unread more often than others'."""
