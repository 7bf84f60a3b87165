"""The log of public events, which `muxctl events` prints."""

from muxd.features.events.event_log import EventLog

SERVICES = [EventLog]
