"""Exact answers for scripts: typing, waiting for text, and running commands in a live shell."""
