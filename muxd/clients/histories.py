"""What the server remembers of prompts and messages, for all its clients together."""

import os
import time
from collections import deque
from collections.abc import Callable

import trio

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.input.prompt import PURPOSES
from muxd.model.events import ConfigChanged
from muxd.model.registry import Registry
from muxd.recovery.store import StateStore
from muxproto.files.reading import open_private

# Of a history file, only so much is read.
_MOST_BYTES = 1 << 20


class MessageLog(Service):
    """The latest messages that clients were shown, the oldest first.

    Each is an entry of its own, so that adding one does not save all the others again.
    """

    def __init__(self, registry: Registry, store: StateStore) -> None:
        self._registry = registry
        self._entries = store.entries("message", str)
        # Each has the time of the monotonic clock, which runs on from one server to the next.
        self._lines: deque[tuple[int, str]] = deque()

    def start(self) -> None:
        self._entries.restore(lambda at, line, _: self._lines.append((int(at), line)))
        self._lines = deque(sorted(self._lines))

    @property
    def lines(self) -> list[str]:
        self._trim()
        return [line for _, line in self._lines]

    def add(self, text: str) -> None:
        at, line = time.monotonic_ns(), f"{time.strftime('%H:%M')}: {text}"
        self._lines.append((at, line))
        self._entries.save(at, line)
        self._trim()

    def _trim(self) -> None:
        while len(self._lines) > self._registry.option("message_limit"):
            self._entries.drop(self._lines.popleft()[0])


class PromptHistory(Service):
    """The lines that were entered at each kind of prompt. `history_file` has them as tmux would."""

    def __init__(self, registry: Registry, store: StateStore, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        self._entry = store.entry("prompt_history", dict[str, list[str]])
        self.lines = {purpose: list[str]() for purpose in PURPOSES} | self._entry.load({})
        self._file = ""
        self._using_file = trio.StrictFIFOLock()

    def start(self) -> None:
        self._config_changed(ConfigChanged())
        self._registry.events.subscribe(ConfigChanged, self._config_changed)

    def add(self, purpose: str, line: str) -> None:
        if self.lines[purpose][-1:] != [line]:
            self.replace(purpose, [*self.lines[purpose], line])

    def replace(self, purpose: str, lines: list[str]) -> None:
        self.lines[purpose] = self._newest(lines)
        self._entry.save(self.lines)
        if self._file:
            self._tasks.start("the history file", self._write)

    def _newest(self, lines: list[str]) -> list[str]:
        return lines[max(len(lines) - self._registry.option("prompt_history_limit"), 0) :]

    def _config_changed(self, event: ConfigChanged) -> None:
        if (file := os.path.expanduser(self._registry.option("history_file"))) != self._file:
            self._file = file
            if file and not any(self.lines.values()):
                self._tasks.start("the history file", self._read)

    async def _read(self) -> None:
        def whole() -> str:
            with open(self._file, encoding="utf-8-sig", errors="replace") as file:
                return file.read(_MOST_BYTES)

        for line in (await self._with_file(whole) or "").splitlines():
            purpose, _, rest = line.partition(":")
            purpose, rest = (purpose, rest) if purpose in PURPOSES else ("command", line)
            self.lines[purpose].append(rest)
        self.lines = {purpose: self._newest(lines) for purpose, lines in self.lines.items()}

    async def _write(self) -> None:
        def whole() -> str:
            with open(self._file, "w", encoding="utf-8", opener=open_private) as file:
                file.writelines(
                    f"{kind}:{line}\n" for kind in PURPOSES for line in self.lines[kind]
                )
            return ""

        await self._with_file(whole)

    async def _with_file(self, use: Callable[[], str]) -> str | None:
        async with self._using_file:
            try:
                return await trio.to_thread.run_sync(use, abandon_on_cancel=True)
            except FileNotFoundError:
                return None
            except OSError as error:
                log(f"cannot use the history file {self._file}: {error.strerror}")
                return None
