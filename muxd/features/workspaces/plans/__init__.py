"""Sessions as plain data, and the TOML that holds them. Nothing here touches a running session."""
