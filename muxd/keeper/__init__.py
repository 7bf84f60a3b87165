"""The process that must not fail: it parents every program and holds what outlives a server.

It has one thread, so it can fork, and it loads neither trio nor the screen engine.

- Starting: main.py, options.py, daemon.py, scope.py (systemd), listener.py (the socket).
- Running: keeper.py over loop.py; store.py and spawn.py (entries and programs); own_terminal.py.
- Servers: succession.py (crashes and upgrades), server_process.py, channel.py, pythons.py.
"""
