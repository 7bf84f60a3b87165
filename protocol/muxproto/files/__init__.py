"""The user's files that both sides read: the config's hosts, workspace files and saves."""
