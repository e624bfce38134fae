"""Events: those that platforms send (`inbound`) and those that services pass on (`internal`)."""
