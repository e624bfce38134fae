"""The critic's part in short answers: verify a draft, send it back, or hold it."""
