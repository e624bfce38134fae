"""The monitor's first layer: what it stores, and what it reads of the other services' tables."""
