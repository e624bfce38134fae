"""What is shown without a token: figures that move in steps of ten students, and are rounded."""
