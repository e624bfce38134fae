"""Statistics, as pure functions of numbers and arrays."""
