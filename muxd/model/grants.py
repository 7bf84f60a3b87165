"""What a caller or a client may do, and where. Whatever a grant does not list is refused."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeVar

from muxproto.commands.rights import INSPECT, LOOK, RIGHTS, TYPE, WATCH, WITHIN_A_SCOPE
from muxproto.wire.errors import Refused


class NotAllowed(Refused):
    """The caller's grant lacks a right."""


class Grant(NamedTuple):
    """Some rights, over the sessions that have these names. With None, it is over all sessions."""

    rights: tuple[str, ...] = ()
    sessions: tuple[str, ...] | None = None

    @property
    def is_scoped(self) -> bool:
        return self.sessions is not None

    def has(self, right: str) -> bool:
        return right in self.rights or (right == WATCH and LOOK in self.rights)

    def covers(self, session_name: str | None) -> bool:
        return self.sessions is None or session_name in self.sessions

    def narrowed(self, other: "Grant") -> "Grant":
        """Only what both allow."""
        sessions = self.sessions
        if other.sessions is not None:
            sessions = tuple(filter(self.covers, other.sessions))
        possible = RIGHTS if sessions is None else WITHIN_A_SCOPE
        shared = tuple(each for each in possible if self.has(each) and other.has(each))
        watches = LOOK not in shared and self.has(WATCH) and other.has(WATCH)
        return Grant((WATCH, *shared) if watches else shared, sessions)

    def require(self, right: str, what: str) -> None:
        """Raises NotAllowed if the right is lacking. `what` names the thing that was asked for."""
        if self.has(right):
            return
        if self == READ_ONLY:
            raise NotAllowed(f"this client is read-only: attach without -r to use {what}")
        if self.is_scoped and self.rights == (LOOK, TYPE):
            raise NotAllowed(f"a guest may only look and type: ask the owner to use {what}")
        raise NotAllowed(f"{what} needs the right '{right}', which this caller was not granted")


OWNER = Grant(RIGHTS)
READ_ONLY = Grant((LOOK, INSPECT))


class _Holder(Protocol):
    grant: Grant


H = TypeVar("H", bound=_Holder)


def without_guests(clients: Iterable[H]) -> list[H]:
    """What is for no client in particular may be about anything, and so is not for a guest."""
    return [client for client in clients if not client.grant.is_scoped]
