"""Keeps what a display makes from formats, and expands each again only when it may have changed."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import Generic, TypeVar

from muxd.formats.inert import inert
from muxd.view.expansion import FormatExpansion, Formats
from muxd.view.format_context import FormatContext
from muxproto.wire.errors import MuxError

T = TypeVar("T")
# A program may start without printing, so formats about processes are read again after a change.
RECHECK_SECONDS = 0.4
# An option that holds a format, or one that holds several and the index of one of them.
Source = str | tuple[str, int]
# Gives that format, expanded for a place.
Expand = Callable[[Source, FormatContext], str]


class FormatCache(Generic[T]):
    """One thing that is made from formats, such as the status line.

    `due` is the monotonic time at which `get` should be called, if nothing else happens.
    """

    def __init__(self, formats: Formats) -> None:
        self._formats = formats
        self._registry = formats.world.registry
        self._made: tuple[Hashable, int, T] | None = None
        self._expanded: dict[Hashable, tuple[FormatExpansion, str]] = {}
        self.due = math.inf
        self.evaluations = 0

    @property
    def watches_processes(self) -> bool:
        return any(expansion.watches_processes for expansion, _ in self._expanded.values())

    @property
    def shows_other_sessions(self) -> bool:
        return any(expansion.saw_other_sessions for expansion, _ in self._expanded.values())

    def get(self, key: Hashable, make: Callable[[Expand], T]) -> T:
        """`key` is all that `make` depends on, besides the model and what it expands."""
        revision = self._registry.revision
        earlier = self._expanded
        changed = self._made is None or self._made[:2] != (key, revision)
        is_current = not changed and all(each.still_holds(False) for each, _ in earlier.values())
        if self._made is None or not is_current:
            self._expanded = {}
            self._made = key, revision, make(partial(self._expand, earlier, changed))
        self.due = min(
            (expansion.due for expansion, _ in self._expanded.values()), default=math.inf
        )
        return self._made[2]

    def forget(self) -> None:
        """Drop the expansions, which would keep closed panes alive."""
        self._made = None
        self._expanded = {}
        self.due = math.inf

    def _expand(
        self,
        earlier: dict[Hashable, tuple[FormatExpansion, str]],
        changed: bool,
        source: Source,
        place: FormatContext,
    ) -> str:
        """A format that fails expands to its error message."""
        option, at = (source, None) if isinstance(source, str) else source
        value = place.option(option)
        text: str = value if at is None else "".join(value[at : at + 1])
        if "#" not in text and "%" not in text:
            return text
        key = (text, place[1:], place.session, self._registry.settings_revision)
        found = self._expanded.get(key) or earlier.get(key)
        if found is None or not found[0].still_holds(changed):
            expansion = FormatExpansion(self._formats)
            self.evaluations += 1
            try:
                found = expansion, expansion.expand(text, place, with_time=True)
            except MuxError as error:
                found = expansion, inert(f"[{option}: {error}]")
        self._expanded[key] = found
        return found[1]
