"""The grader's part in short answers: plan, score, and check facts."""
