"""Short answers: what the grader, the critic, ingest and the monitor all need to know of them."""
