"""What the server leaves with the keeper, and how the next server takes it up again.

docs/recovery.md lists the entries. All of it is in memory. The saves on the disk are made in
muxd/server/workspaces/.
"""
