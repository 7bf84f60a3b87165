"""Serves the control prompt on the published console, and on muxd's own terminal."""

import os
from collections.abc import Awaitable
from functools import partial
from typing import Any

import trio

from muxd.base import log
from muxd.base.log_writer import LogWriter
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.consoles.device import Device
from muxd.features.consoles.prompt import ConsolePrompt, Emit, PromptOutput
from muxd.model.registry import Registry
from muxd.model.server_events import HandedOver, KeeperTerminalChanged, TypedAtKeeper
from muxd.operations.call import Call
from muxd.operations.dispatch import Dispatcher
from muxproto.commands.arguments import Command
from muxproto.wire.messages import Caller


class Prompts(Service):
    """Opens a prompt for each visit. All prompts share one history, and mirror to `stdout`."""

    def __init__(
        self, registry: Registry, dispatcher: Dispatcher, tasks: Tasks, errors: LogWriter
    ) -> None:
        self._registry = registry
        self._dispatcher = dispatcher
        self._tasks = tasks
        self.stdout = LogWriter(1)
        self._errors = errors
        self._history: list[str] = []
        self._last_visits: dict[str, trio.Event] = {}
        self._stdin: ConsolePrompt | None = None
        self._terminal: LogWriter | None = None
        self._log = log.write
        registry.events.subscribe(KeeperTerminalChanged, self._terminal_changed)
        registry.events.subscribe(TypedAtKeeper, self._typed)
        registry.events.subscribe(HandedOver, lambda _: self._flush_logs())

    def stop(self) -> None:
        self._flush_logs()

    def visit(self, device: Device) -> ConsolePrompt:
        return self._open(PromptOutput("console", device.send, device.drain, self._mirror))

    def _terminal_changed(self, event: KeeperTerminalChanged) -> None:
        fds = event.fds
        self._flush_logs()  # or a line that is queued would land after the prompt
        if self._stdin:
            self._stdin.left()
        self._stdin = None
        log.write = self._log
        if not fds:
            return
        shows_stdout, shows_log = (_same_terminal(fd, fds[0]) for fd in (1, 2))
        if shows_stdout:
            self._terminal = self.stdout
        self._terminal = self._terminal or LogWriter(os.dup(fds[0]))
        os.close(fds[0])
        mirror = (lambda _: None) if shows_stdout else self.stdout.write
        output = PromptOutput("stdin", self._terminal.write, trio.lowlevel.checkpoint, mirror)
        self._stdin = self._open(output)
        if shows_log:
            log.write = self._stdin.interject

    def _flush_logs(self) -> None:
        for writer in (self.stdout, self._errors):
            writer.flush(0.1)

    def _typed(self, event: TypedAtKeeper) -> None:
        if self._stdin:
            self._stdin.typed(event.data)

    def _mirror(self, line: bytes) -> None:
        if self._stdin and self._terminal is self.stdout:
            self._stdin.interject(line)
        else:
            self.stdout.write(line)

    def _open(self, output: PromptOutput) -> ConsolePrompt:
        prompt = ConsolePrompt(output, self._perform, self._history)
        self._tasks.start("a prompt", partial(prompt.run, self._last_visits.get(output.name)))
        self._last_visits[output.name] = prompt.finished
        return prompt

    def _perform(self, command: Command, args: dict[str, Any], emit: Emit) -> Awaitable[Any]:
        def inline(data: bytes, resume_point: object = None, notice: str = "") -> Awaitable[None]:
            return emit(f"\n[muxd: {notice}]\n".encode() + data if notice else data)

        return self._dispatcher.perform(Call(self._registry, Caller(), inline), command, args)


def _same_terminal(fd: int, terminal: int) -> bool:
    return os.isatty(fd) and os.fstat(fd).st_rdev == os.fstat(terminal).st_rdev
