"""How much of a made-up whiteboard a small vision model reads exactly.

The boards are a typeface, jittered by code. Real handwriting is not measured.
"""
