"""Which servers a list is about, and how each is reached."""

from __future__ import annotations

from muxctl.link import LocalLink
from muxproto.address import socket_path
from muxproto.errors import MuxError
from muxproto.hosts import configured

TYPE_CHECKING = False
if TYPE_CHECKING:
    from muxctl.link import Link, Place


def all_places(*named: Place) -> list[Place]:
    """This machine's server, the config's hosts, and then any other that is `named`."""
    local = next((each for each in named if isinstance(each, str)), None) or socket_path()
    hosts = [each for each in named if not isinstance(each, str)]
    by_name = {host.host: host for host in (*configured(), *hosts)}
    return [local, *by_name.values()]


def places_beside(*named: Place) -> list[Place]:
    """The same for a list at a terminal, or none if the config has no hosts or cannot be read."""
    try:
        return all_places(*named) if configured() else []
    except MuxError:
        return []


def name_of(place: Place) -> str | None:
    return None if isinstance(place, str) else place.host


def link_to(place: Place) -> Link:
    """It connects at its first turn, with no prompt, and starts no server."""
    if isinstance(place, str):
        return LocalLink(place)
    from muxctl.connection import hello_with
    from muxctl.remote.link import FarLink

    return FarLink(place, hello_with())
