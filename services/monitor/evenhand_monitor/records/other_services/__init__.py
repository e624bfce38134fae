"""The monitor's reads of tables that other services write. No other module imports those tables.

- `receipts`: what ingest accepted, who was erased, and which events have reached their end.
- `sessions`: what students sent.
- `results`: what the grader and critic made of it, and the marks, appeals and pauses after.
"""
