"""The muxd client, and its Python API. docs/scripting.md is the guide."""

from muxctl.client import Client
from muxctl.handles import Pane, Session, Window
from muxctl.values import Completed, Found
from muxproto.errors import (
    AlreadyExists,
    Disconnected,
    LimitExceeded,
    MuxError,
    NoServer,
    NotFound,
    Refused,
    SpawnFailed,
    TimedOut,
    UsageError,
)

__all__ = [
    "AlreadyExists",
    "Client",
    "Completed",
    "Disconnected",
    "Found",
    "LimitExceeded",
    "MuxError",
    "NoServer",
    "NotFound",
    "Pane",
    "Refused",
    "Session",
    "SpawnFailed",
    "TimedOut",
    "UsageError",
    "Window",
]
