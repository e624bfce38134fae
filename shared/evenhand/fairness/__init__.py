"""Whether a grader wrongs a group: the analysis that `audit` and the live monitor share."""
