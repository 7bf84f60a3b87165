"""Sessions, windows and clients: who is looking at what, and at which size."""
