"""The methods of a handle that type into a pane, and that read or wait for what it shows."""

from __future__ import annotations

import os

from muxctl.finding import Finding
from muxctl.scoped import Scoped
from muxctl.values import (
    MAX_PART,
    Completed,
    Found,
    KeptRun,
    ProgramState,
    as_bytes,
    command_args,
    kept_run,
    pattern_text,
)
from muxproto.commands.table.common import STATES
from muxproto.wire.errors import MuxError, NotFound

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Generator, Sequence
    from typing import Any, Literal

    from muxctl.command_client import CommandClient
    from muxctl.values import Sink, Word


class Driven(Scoped, Finding):
    """The base of `Target`. On a session or a window, each method acts on the current pane."""

    def __init__(self, client: CommandClient, target: str) -> None:
        # It is the whole `Client`, and scripts may use it as one. This module cannot name that.
        self.client: Any = client
        self.target = target

    def send(self, text: str | bytes, *, enter: bool = False, paste: bool = False) -> int:
        """Type literal text. Returns a mark for `wait(after=…)`."""
        data = as_bytes(text)
        if len(data) <= MAX_PART:
            return int(self._call("send", text=data, enter=enter, paste=paste)["mark"])
        parts = (data[at : at + MAX_PART] for at in range(0, len(data), MAX_PART))
        return int(self.client.send(self.target, parts, enter=enter, paste=paste))

    def ask(
        self,
        text: str | bytes,
        wait: str | re.Pattern[str],
        *,
        enter: bool = True,
        paste: bool = False,
        timeout: float | None = None,
    ) -> str:
        """Type a line, and return what comes after its echo, once `wait` matches in that."""
        how = {"enter": enter, "paste": paste, "timeout": timeout}
        return str(self._call("send", text=as_bytes(text), wait=pattern_text(wait), **how)["text"])

    def keys(self, *names: str) -> int:
        """Press named keys, such as "C-c" or "Up". Returns a mark for `wait(after=…)`."""
        return int(self._call("keys", keys=list(names))["mark"])

    def click(
        self,
        x: int,
        y: int,
        *,
        button: Literal["left", "middle", "right"] = "left",
        double: bool = False,
        to: tuple[int, int] | None = None,
    ) -> int:
        """Click on a cell, counted from 0, or drag from it `to` another. Returns a mark."""
        how = {"button": button, "double": double, "to": to and list(to)}
        return int(self._call("click", at=[x, y], **how)["mark"])

    def scroll(self, notches: int, *, at: tuple[int, int] = (0, 0)) -> int:
        """Turn the wheel down, or up if `notches` is negative. Returns a mark."""
        way = {"up" if notches < 0 else "down": abs(notches)}
        return int(self._call("scroll", at=list(at), **way)["mark"])

    def paste(self, buffer: str | None = None, *, delete: bool = False) -> None:
        self._call("paste", buffer=buffer, delete=delete)

    def capture(
        self,
        format: Literal["text", "ansi", "html", "json"] = "text",
        *,
        history: bool = False,
        start: int | None = None,
        end: int | None = None,
        join: bool = False,
        tabs: bool = False,
        after: int | None = None,
    ) -> str:
        rows = {"history": history, "start": start, "end": end, "join": join, "tabs": tabs}
        return b"".join(self._stream("capture", format=format, after=after, **rows)).decode()

    def screen(self) -> dict[str, Any]:
        """The JSON capture, parsed."""
        import json

        return dict(json.loads(self.capture("json")))

    def wait(
        self, text: str | re.Pattern[str], *, after: int | None = None, timeout: float | None = None
    ) -> Found:
        """Until the regular expression matches. A TimedOut has the screen as its `detail`."""
        found = self._call("wait", text=pattern_text(text), after=after, timeout=timeout)
        return Found(found["text"], found["groups"])

    def wait_idle(self, seconds: float, *, timeout: float | None = None) -> None:
        self._call("wait", idle=seconds, timeout=timeout)

    def wait_exit(self, *, timeout: float | None = None) -> int:
        return int(self._call("wait", exit=True, timeout=timeout)["status"])

    def wait_state(self, *states: str, timeout: float | None = None) -> ProgramState:
        """Until any of its panes is in one of these states, however briefly."""
        return ProgramState(self._call("wait", state=list(states), timeout=timeout))

    def state(self) -> ProgramState:
        """That of its most urgent pane."""
        return self.wait_state(*STATES)

    def set_state(self, state: str, text: str = "", *, progress: int | None = None) -> None:
        self._call("state", state=state, text=text, progress=progress)

    def run(
        self,
        command: str | Sequence[Word],
        *,
        timeout: float | None = None,
        check: bool = False,
        on_output: Sink | None = None,
    ) -> Completed:
        """A shell line, or a list of words. Output that goes to `on_output` is not also kept."""
        kept = bytearray()
        keep = on_output or kept.extend
        status = self._call("run", keep, timeout=timeout, **command_args(command))["status"]
        done = Completed(status, kept.decode(errors="replace"))
        if check and status:
            raise MuxError(f"{command!r} ended with status {status}").with_detail(done.output)
        return done

    def start(
        self,
        command: str | Sequence[Word],
        *,
        timeout: float | None = 0,
        on_output: Sink | None = None,
    ) -> KeptRun:
        """Like `run`, but a time-out leaves the command running, for `Client.wait_run`."""
        output = bytearray()
        how = {"keep": True, "timeout": timeout, **command_args(command)}
        return kept_run(self._call("run", on_output or output.extend, **how), output)

    def tail(self, *, follow: bool = False, plain: bool = False) -> Generator[bytes, None, None]:
        return self._stream("tail", follow=follow, plain=plain)

    def record(self, file: Word, *, force: bool = False) -> _Recording:
        """Start recording. As a `with` block, stop at its end."""
        self._call("record", file=os.fsencode(file), force=force)
        return _Recording(self)

    def stop_recording(self) -> None:
        self._call("record", stop=True)

    def publish(self, path: Word | None = None) -> str:
        return str(self._call("publish", path=None if path is None else os.fsencode(path))["path"])

    def unpublish(self) -> None:
        self._call("unpublish")

    def _find(self, command: str, all: bool, args: dict[str, Any]) -> Sequence[dict[str, Any]]:
        return tuple(self._call(command, all=all, **args))

    def _stream(self, command: str, /, **args: Any) -> Generator[bytes, None, None]:
        client: CommandClient = self.client
        return client.stream(command, target=self.target, **args)

    def _call(self, command: str, on_output: Sink | None = None, /, **args: Any) -> Any:
        return self.client.call(command, on_output, target=self.target, **args)


class _Recording:
    """A recording that has begun, which a `with` block stops at its end."""

    def __init__(self, target: Driven) -> None:
        self._target = target

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        try:
            self._target.stop_recording()
        except NotFound:
            pass  # it ended with its pane
