"""The results that studies publish, as metrics."""
