"""Events about the server process itself: a change of server, its end, and its keeper."""

from typing import NamedTuple


class ModelRebuilt(NamedTuple):
    """The model now holds the last server's sessions, which are not announced as new."""


class HandingOver(NamedTuple):
    """The last moment before the state is gathered. The upgrade may still be refused."""


class HandedOver(NamedTuple):
    """The new server has accepted the state, and this process is about to exit."""


class StopWanted(NamedTuple):
    """The server is to stop now."""


class KeeperTerminalChanged(NamedTuple):
    """The keeper has taken its own terminal, which is `fds[0]`, or has let go of it."""

    fds: list[int]


class TypedAtKeeper(NamedTuple):
    """Input from that terminal."""

    data: bytes
