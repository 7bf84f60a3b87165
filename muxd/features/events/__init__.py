"""The log of public events, which `muxctl events` prints.

event_log.py keeps the latest events, and commands.py streams them.
"""

from muxd.features.events.event_log import EventLog

SERVICES = [EventLog]
