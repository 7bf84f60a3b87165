"""How a connection that presents a guest's token gets its grant."""

from collections.abc import Callable
from typing import NamedTuple, NoReturn

from muxd.clients.transport import Transport
from muxd.model.grants import Grant
from muxproto.wire.errors import Refused


class Guest(NamedTuple):
    """The `guest` of a hello. One with no `name` only asks whether its token is good.

    `tab` tells apart guests whose browsers have the same name.
    """

    token: str
    name: str = ""
    tab: str = ""


def refuse(*_: object) -> NoReturn:
    raise Refused("this link has expired, or its owner has ended it")


class GuestCheck:
    """The feature that makes links replaces `admit`. Until it is loaded, there are none."""

    def __init__(self) -> None:
        self.admit: Callable[[Guest, Transport], Grant] = refuse
