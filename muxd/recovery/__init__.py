"""What the server leaves with the keeper, and how the next server takes it up again.

docs/contributing/state.md lists the entries. All are in memory; muxd/features/workspaces/ saves to
the disk.

saver.py, screens.py, logs.py and images.py write the entries, and store.py lets any service declare
more.

inherited.py reads them, through format.py and migrations.py. restore.py rebuilds the model, with
sessions.py, panes.py, in_flight.py and settings.py. head_start.py then waits for clients to
reconnect. upgrade.py is the old server's side of an upgrade, and takeover.py its last moment.
"""
