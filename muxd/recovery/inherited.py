"""Reads the entries that an earlier server left.

In an upgrade anything unreadable is a reason to refuse, since the old server can carry on. After a
crash there is no such choice: it is logged and left out, and every program is kept regardless.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from muxd.base.log import log
from muxd.base.records import BadState, decode
from muxd.base.system import has_spare_descriptors
from muxd.pane.checkpoint import Checkpoint, Opened
from muxd.process.keeper_link import KeeperLink
from muxd.recovery import migrations
from muxd.recovery.format import STATE_VERSION, read_file
from muxd.screen.saving import ForeignEngine

# What a new server opens for itself and for each console, once it is too late to refuse.
_SPARE_TO_RESUME = 3

T = TypeVar("T")


class InheritedState:
    """The keeper's options and entries, as a new server got them.

    In an upgrade they come twice. `earlier` is the rehearsal's, whose screens are loaded already.
    """

    def __init__(self, keeper: KeeperLink, earlier: "InheritedState | None") -> None:
        begin, entries = keeper.entries()
        self._copies = keeper.copies
        self.options: dict[str, Any] = {
            name: os.fsdecode(value) if isinstance(value, bytes) else value
            for name, value in begin["options"].items()
        }
        self.rehearsal = begin["role"] == "rehearsal"
        self.upgrading = begin["role"] != "only"
        self.after_sigkill = begin.get("after_sigkill", False)
        self.entries = entries
        self._opened: dict[bytes, Opened] = earlier._opened if earlier else {}
        self.readable = False
        with self.tolerating("the saved state"):
            version = entries["server"]["data"]["version"] if "server" in entries else STATE_VERSION
            if version > STATE_VERSION:
                raise BadState(f"it is of version {version}, and this muxd reads {STATE_VERSION}")
            self.readable = True
        # What was in flight at an upgrade, by the keys of `StateStore.in_flight`.
        self.handover: dict[str, Any] = {}
        with self.tolerating("the handover"):
            if self.fd("handover") is not None:
                self.handover = self.file("handover")
        self.conversion = migrations.Conversion([], [])
        if self.readable and version == 1:
            with self.tolerating("the state of an earlier release"):
                self.conversion = migrations.convert(entries, self.handover)

    @contextmanager
    def tolerating(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.upgrading and isinstance(error, ForeignEngine):
                raise
            reason = f"{what} is refused: {error if isinstance(error, BadState) else repr(error)}"
            if self.upgrading:
                raise BadState(reason) from error
            log(reason)

    def numbers(self, kind: str) -> list[int]:
        names = (key.partition("/") for key in self.entries)
        return sorted(int(name) for first, _, name in names if first == kind and name.isdigit())

    def data(self, key: str) -> Any:
        return self.entries[key]["data"] if self._has(key) else None

    def _has(self, key: str) -> bool:
        return self.readable and key in self.entries

    def fd(self, key: str) -> int | None:
        """The entry's first descriptor, which stays this object's."""
        fds = self.entries[key]["fds"] if self._has(key) else []
        return fds[0] if fds else None

    def record(self, key: str, kind: type[T]) -> T:
        """The entry's data as a typed record. Raises BadState if it is absent or is not one."""
        if (data := self.data(key)) is None:
            raise BadState("it is missing")
        return decode(kind, data)

    def file(self, key: str) -> Any:
        return read_file(self.entries[key]) if self.data(key) else None

    def take_fds(self, key: str) -> list[int]:
        """The caller now owns them."""
        fds: list[int] = self.entries.get(key, {}).get("fds", [])
        taken, fds[:] = fds.copy(), []
        self._copies.copy_fds(key, taken)
        return taken

    def checkpoint(self, number: int) -> Opened | None:
        if (identity := self.data(key := f"screen/{number}")) and identity not in self._opened:
            migrations.convert_checkpoint(saved := self.file(key))
            self._opened[identity] = Opened.of(decode(Checkpoint, saved))
        return self._opened.get(identity)

    def check_complete(self) -> None:
        """For an upgrade: refuses unless all that the old server sent has come, and can be used."""
        expected = self.handover.get("entrusted", {})
        missing = [key for key, entry in self.entries.items() if entry["lost_fds"]]
        missing += [key for key in expected if self.data(key) != expected[key]]
        missing += [] if self.handover else ["what is in flight"]
        consoles = sum(key.startswith("console/") for key in self.entries)
        if missing or not has_spare_descriptors(_SPARE_TO_RESUME * (1 + consoles)):
            raise BadState(
                f"out of file descriptors for {missing[0] if missing else 'the new server'}: "
                "end some panes or raise ulimit -Hn"
            )

    def rehearse(self) -> None:
        for number in self.numbers("screen"):
            with self.tolerating(f"the screen of %{number}"):
                self.checkpoint(number)

    def close(self) -> None:
        for key, entry in self.entries.items():
            self._copies.adopt_fds(key, entry["fds"])
        self.entries = {}
        self.handover = {}
        if not self.rehearsal:
            self._opened.clear()
