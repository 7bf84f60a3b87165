"""The work that no other server could take up, and that an upgrade therefore waits for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The work that the present task is part of, outermost first.
_within: ContextVar[tuple["Work", ...]] = ContextVar("unfinished work", default=())


class Work:
    """One unfinished job. `what` names it to the user, and `pid` is its program, if it runs one."""

    def __init__(self, what: str) -> None:
        self.what = what
        self.pid = 0
        self.within = (*_within.get(), self)


class Unfinished:
    """All such work that has begun and not ended."""

    def __init__(self) -> None:
        self._all: dict[Work, None] = {}
        # Each says whether some short step, such as a request or a key's command, is under way.
        self.step_checks: list[Callable[[], bool]] = []

    def begin(self, what: str) -> Work:
        self._all[work := Work(what)] = None
        return work

    def end(self, work: Work) -> None:
        self._all.pop(work, None)

    @contextmanager
    def doing(self, work: Work | str) -> Iterator[Work]:
        """Marks this task as doing the work, which ends with the block. A name begins new work."""
        work = self.begin(work) if isinstance(work, str) else work
        token = _within.set(work.within)
        try:
            yield work
        finally:
            _within.reset(token)
            self.end(work)

    def besides_own(self, session_id: int) -> list[Work]:
        """All the work but that which waits for this task, or for a process of that session."""
        own = {*_within.get()}
        for work in self._all:
            own.update(work.within if work.pid and work.pid == session_id else ())
        return [work for work in self._all if work not in own]
