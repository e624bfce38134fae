"""Tutor replay: does a tutor know when to help and when to hold back? After Ai2's TutorMoments."""
