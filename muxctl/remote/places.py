"""Which servers a list is about, and how each is reached."""

from __future__ import annotations

from muxctl.connection import hello_with
from muxctl.link import LocalLink
from muxproto.files.hosts import configured
from muxproto.wire.address import socket_path
from muxproto.wire.errors import MuxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from muxctl.link import Link, Place


def all_places(*named: Place) -> list[Place]:
    """This machine's server, the config's hosts, and then any other that is `named`."""
    return _in_order(*configured(), *named)


def places_beside(*named: Place) -> list[Place]:
    """The same for a list at a terminal, or none if the config has no hosts or cannot be read."""
    try:
        return _in_order(*hosts, *named) if (hosts := configured()) else []
    except MuxError:
        return []


def _in_order(*places: Place) -> list[Place]:
    """This machine's first. A host that is given twice keeps its position, and its later paths."""
    local = next((each for each in places if isinstance(each, str)), None) or socket_path()
    by_name = {each.host: each for each in places if not isinstance(each, str)}
    return [local, *by_name.values()]


def name_of(place: Place) -> str | None:
    return None if isinstance(place, str) else place.host


def link_to(place: Place) -> Link:
    """It connects at its first turn, with no prompt and no forwards, and starts no server."""
    if isinstance(place, str):
        return LocalLink(place, hello_with())
    from muxctl.remote.link import FarLink
    from muxctl.remote.ssh_command import Purpose

    return FarLink(place, hello_with(), Purpose.WATCH)
