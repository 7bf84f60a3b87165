"""The process that starts every program, and holds what outlives a server.

It has one thread, so it can fork, and it loads neither trio nor the screen engine.

- Starting: main.py, options.py, daemon.py, systemd.py, listener.py (the socket); replacement.py
  after a keeper has died.
- Running: keeper.py over loop.py; store.py and spawn.py (entries and programs); own_terminal.py.
- Servers: succession.py (crashes and upgrades), server_process.py, pythons.py.
"""
