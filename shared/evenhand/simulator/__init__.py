"""A stand-in model for tests and drills. It says nothing about how well a model grades."""

SIMULATOR_FINGERPRINT = "evenhand-simulator"
TASK_HEADER = "Evenhand-Task"
