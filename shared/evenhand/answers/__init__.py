"""Short answers, from an item to a verified score. The services only carry these steps about.

In order: `items` and `guide`; `planner` and `plans`; `scorer`, with `evidence` and `facts`;
`verifier`; `results`. `twins` probes them, and `item_files` and `sheets` read a teacher's files.
"""
