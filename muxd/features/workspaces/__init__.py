"""The saves that outlast a reboot, and the building of sessions from them and from files."""
