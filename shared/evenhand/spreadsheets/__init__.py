"""Users' tables, however they were saved: `reading.read_table` and `writing.write_table`."""
