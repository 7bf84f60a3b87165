"""How a service declares its saved state. docs/contributing/state.md lists the entries.

    self._entry = store.entry("farewells", dict[str, Farewell])   # in the constructor
    self._unheard = self._entry.load({})                          # what the last server saved
    self._entry.save(self._unheard)                               # after each change

The keeper holds what is saved, so it outlives a crash and an upgrade, but not a reboot. A value is
plain data, a NamedTuple or a TypedDict. muxd/base/records.py checks its type as it is read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from muxd.base.records import decode
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState

T = TypeVar("T")


@dataclass
class SavedEntry(Generic[T]):
    """One value."""

    _keeper: KeeperLink
    _inherited: InheritedState
    _key: str
    _kind: type[T]

    def load(self, default: T) -> T:
        with self._inherited.tolerating(f"the entry {self._key}"):
            if self._inherited.data(self._key) is not None:
                return self._inherited.record(self._key, self._kind)
        return default

    def save(self, value: T) -> None:
        self._keeper.put(self._key, value)


@dataclass
class SavedEntries(Generic[T]):
    """Values of one kind, each under a name or a number, and each with any open files."""

    _keeper: KeeperLink
    _inherited: InheritedState
    _prefix: str
    _kind: type[T]

    def restore(self, take_up: Callable[[str, T, list[int]], None]) -> None:
        """Call `take_up` with the name, value and descriptors of each, which it then owns.

        If it raises, that entry is dropped. Call this from `Service.start`.
        """
        inherited = self._inherited
        for key in [each for each in inherited.entries if each.startswith(self._prefix)]:
            with inherited.tolerating(f"the entry {key}"):
                value = decode(self._kind, inherited.data(key))
                take_up(key.removeprefix(self._prefix), value, inherited.take_fds(key))
                continue
            self._keeper.drop(key)

    def save(self, name: str | int, value: T, fds: Sequence[int] = ()) -> None:
        self._keeper.put(f"{self._prefix}{name}", value, fds)

    def drop(self, name: str | int) -> None:
        self._keeper.drop(f"{self._prefix}{name}")


class StateStore:
    """The service from which others get their entries."""

    def __init__(self, keeper: KeeperLink, inherited: InheritedState) -> None:
        self._keeper = keeper
        self._inherited = inherited
        self._gatherers: dict[str, Callable[[], object]] = {}

    def entry(self, key: str, kind: type[T]) -> SavedEntry[T]:
        return SavedEntry(self._keeper, self._inherited, key, kind)

    def entries(self, prefix: str, kind: type[T]) -> SavedEntries[T]:
        return SavedEntries(self._keeper, self._inherited, f"{prefix}/", kind)

    def in_flight(
        self, key: str, kind: type[T], gather: Callable[[], object], default: T
    ) -> Callable[[], T]:
        """Declare state that changes too often to save, and so outlives only an upgrade.

        The old server calls `gather` at its last moment. In the new one, the function that this
        returns gives that value, once. After a crash it gives the default.
        """
        self._gatherers[key] = gather
        values = [default]
        with self._inherited.tolerating(f"the handover of the {key}"):
            if key in self._inherited.handover:
                values = [decode(kind, self._inherited.handover[key])]
        return values.pop

    def gather_in_flight(self) -> dict[str, Any]:
        return {key: gather() for key, gather in self._gatherers.items()}
