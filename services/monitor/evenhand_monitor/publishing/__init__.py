"""The monitor's third layer: the figures that anyone may read, in steps of ten students."""
