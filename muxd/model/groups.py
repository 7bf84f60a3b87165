"""Keeps the sessions of a group listing the same windows, each with a current one of its own."""

from collections.abc import Iterable
from operator import attrgetter

from muxd.model.objects import Session


class Groups:
    """Remembers the windows that each group last agreed on. The registry owns this."""

    def __init__(self) -> None:
        self._agreed: dict[str, list[tuple[int, str]]] = {}

    def agree(self, sessions: Iterable[Session]) -> list[Session]:
        """The member whose list has changed passes it on. Returns those that took it."""
        members: dict[str, list[Session]] = {}
        for session in sessions:
            if session.group:
                members.setdefault(session.group, []).append(session)
        before = self._agreed
        self._agreed = {}
        followers = []
        for name, group in members.items():
            changed = [each for each in group if _ids(each) != before.get(name)]
            # A window that closes leaves every list, and tmux then goes by the first name.
            is_everywhere = len({tuple(_ids(each)) for each in group}) == 1
            leader = min(group, key=attrgetter("name")) if is_everywhere else changed[0]
            self._agreed[name] = _ids(leader)
            if not changed or (is_everywhere and name not in before):
                continue
            for follower in group:
                if follower is not leader:
                    copy_windows(leader, follower)
                    followers.append(follower)
        return followers


def copy_windows(leader: Session, follower: Session) -> None:
    """As in tmux, the follower stays on the index that it was on, if that is still in use."""
    own = {window.index: window for window in follower.windows}
    for window in leader.windows:
        if (link := own.pop(window.index, None)) is None:
            follower.list_window(window.contents, window.index)
        else:  # this also makes it the window's newest link
            link.hold(window.contents)
    for window in own.values():
        follower.unlist(window)


def _ids(session: Session) -> list[tuple[int, str]]:
    return [(window.index, window.id) for window in session.windows]
