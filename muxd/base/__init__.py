"""What every layer of the server uses, and that knows nothing of panes or sessions.

services.py builds the services, events.py is the stream by which they hear of each other, and
tasks.py runs their tasks. kept.py marks the fields that are saved, and records.py checks what is
read back. The rest wraps the system: descriptors, locks, processes and the log.
"""
