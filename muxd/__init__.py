"""The keeper and the server. docs/contributing/architecture.md is the map."""
