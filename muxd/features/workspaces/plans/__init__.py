"""Sessions as plain data, and the TOML that holds them: workspace files and the server's saves."""
