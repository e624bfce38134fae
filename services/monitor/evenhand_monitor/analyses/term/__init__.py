"""A term's report for a board or a district: fairness, what was done about it, and growth."""
