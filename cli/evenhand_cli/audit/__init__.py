"""`evenhand audit`: from a user's table to a report in the terminal, JSON or HTML."""
