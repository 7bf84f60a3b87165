"""Each client, from its connection's arrival to its keys and its display."""
