"""Changing the grader safely: candidates in shadow, promotion, rollback and regrades."""
