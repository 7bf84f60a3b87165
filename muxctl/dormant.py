"""Finds the sessions that could be restored, for a hint that nobody has asked for."""

from muxctl.client import Client
from muxproto.commands.report import saved_sessions_hint
from muxproto.wire.errors import MuxError


def dormant_names(client: Client) -> list[str]:
    """Says nothing of a damaged save or of a server that is too old to have any."""
    client.on_notice = lambda _: None
    try:
        return [row["name"] for row in client.saved() if row["state"] == "saved"]
    except MuxError:
        return []


def hint_of_saves(socket: str) -> list[str]:
    """For when no server runs."""
    from muxproto.files import saves

    return saved_sessions_hint(row["name"] for row in saves.listed(socket).sessions)
