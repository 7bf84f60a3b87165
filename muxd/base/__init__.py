"""What every layer of the server uses, and that knows nothing of panes or sessions.

- Services: services.py builds them, events.py connects them, and tasks.py runs their tasks.
- Saved state: kept.py marks the fields, and records.py checks what is read back.
- The server itself: server_info.py, stalls.py; installed_code.py and unfinished.py for upgrades.
- The system: system.py, pump.py (queued writes), lockfile.py, log.py, log_writer.py.
- Other processes: peer.py starts one, channel.py talks to it, and image_file.py is shared with it.
- compression.py is zstd.
- pattern.py runs a user's regular expression under a time limit; pattern_size.py bounds its size.
"""
