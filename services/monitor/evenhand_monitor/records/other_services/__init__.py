"""The monitor's reads of tables that other services write. No other module imports those tables.

- `receipts`: what ingest accepted, who was erased, and which events have reached their end.
- `sessions`: what students sent.
- `results`: what the grader and critic made of it, and the marks, appeals and pauses after.
- `forecasts`: what each session says of ability, and the forecast that came before it.
- `probe_sources`: the sessions and answers that probes are made from.
- `rollout_work`: what candidates grade, and the results that are compared or regraded.
"""
