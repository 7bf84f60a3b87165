"""Sessions, windows and panes as objects. Leaving a `with` block kills one."""

from __future__ import annotations

import os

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
    placement_args,
    program_args,
)
from muxproto.commands.table.common import STATES
from muxproto.wire.errors import MuxError, NoServer, NotFound

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Generator, Mapping, Sequence
    from typing import Any, Literal, Self

    from muxctl.command_client import CommandClient
    from muxctl.values import Sink, Word


class Target(Scoped):
    """What works on any target. On a session or window, it acts on the current pane."""

    def __init__(self, client: CommandClient, target: str) -> None:
        # It is the whole `Client`, and scripts may use it as one. This module cannot name that.
        self.client: Any = client
        self.target = target

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.target!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(self.target)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.kill()
        except (NotFound, NoServer):
            pass

    def send(self, text: str | bytes, *, enter: bool = False, paste: bool = False) -> int:
        """Type literal text. Returns a mark for `wait(after=…)`."""
        data = as_bytes(text)
        if len(data) <= MAX_PART:
            return int(self._call("send", text=data, enter=enter, paste=paste)["mark"])
        parts = (data[at : at + MAX_PART] for at in range(0, len(data), MAX_PART))
        return int(self.client.send(self.target, parts, enter=enter, paste=paste))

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
    ) -> str:
        rows = {"history": history, "start": start, "end": end, "join": join, "tabs": tabs}
        return b"".join(self._stream("capture", format=format, **rows)).decode()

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

    def split(
        self,
        argv: Sequence[Word] | None = None,
        *,
        right: bool = False,
        before: bool = False,
        full: bool = False,
        size: int | str | None = None,
        focus: bool = False,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Pane:
        """`size` is the new pane's, in cells or as a percentage such as "30%"."""
        where = placement_args(right, before, full, size)
        made = self._call("split", detached=not focus, **where, **program_args(argv, cwd, env))
        return Pane(self.client, made["pane"])

    def respawn(
        self,
        argv: Sequence[Word] | None = None,
        *,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._call("respawn", **program_args(argv, cwd, env))

    def clear_history(self) -> None:
        self._call("clear-history")

    def set_title(self, title: str) -> None:
        self._call("title", text=title)

    def sync(self, on: bool = True) -> None:
        self._call("sync", state="on" if on else "off")

    def resize(self, size: tuple[int, int] | None) -> None:
        """Pin the size of the session's windows, or of this one. None unpins it."""
        self._call("resize", size=size and list(size))

    def layout(self, name: str) -> None:
        self._call("layout", name=name)

    def focus(self) -> None:
        self._call("focus")

    def switch(self) -> None:
        """Bring the active client here, from whichever session it is in."""
        self._call("switch")

    def kill(self) -> None:
        self._call("kill")

    def panes(self) -> list[Pane]:
        return [Pane(self.client, row["id"]) for row in self._call("panes")]

    def _stream(self, command: str, /, **args: Any) -> Generator[bytes, None, None]:
        client: CommandClient = self.client
        return client.stream(command, target=self.target, **args)

    def _call(self, command: str, on_output: Sink | None = None, /, **args: Any) -> Any:
        return self.client.call(command, on_output, target=self.target, **args)


class Session(Target):
    """A session, known by its name."""

    @property
    def name(self) -> str:
        return self.target

    @property
    def pane(self) -> Pane:
        return pane_at(self.client, self.target)

    def windows(self) -> list[Window]:
        ids = dict.fromkeys(row["window_id"] for row in self._call("panes"))
        return [Window(self.client, id) for id in ids]

    def new_window(
        self,
        argv: Sequence[Word] | None = None,
        *,
        name: str | None = None,
        index: int | None = None,
        focus: bool = False,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Pane:
        """Returns the new window's pane."""
        program = program_args(argv, cwd, env)
        made = self._call("window", name=name, index=index, detached=not focus, **program)
        return Pane(self.client, made["pane"])

    def rename(self, name: str) -> None:
        self._call("rename", name=name)
        self.target = name

    def renumber(self) -> None:
        self._call("renumber")

    def save(self, file: Word, *, force: bool = False) -> None:
        """Write it as a workspace file. Only with `force` may that replace another."""
        self._call("save", file=os.fsencode(file), force=force)

    def detach_clients(self) -> None:
        self.client.call("detach", name=self.name)


class Window(Target):
    """A window, known by an id such as `@2`."""

    def rename(self, name: str) -> None:
        self._call("rename", name=name)

    def move(self, destination: int | str | Target, *, swap: bool = False) -> None:
        """To a number in its own session, to a session, or to where another window is."""
        place = f":{destination}" if isinstance(destination, int) else destination
        self._call("move", destination=place if isinstance(place, str) else place.target, swap=swap)

    def link(self, destination: str | Target) -> None:
        """List it in another session too."""
        place = destination if isinstance(destination, str) else destination.target
        self._call("link", destination=place)

    def unlink(self, session: Target) -> None:
        rows = session._call("windows")
        indexes = (row["index"] for row in rows if row["id"] == self.target)
        self.client.call("unlink", target=f"{session.target}:{next(indexes, self.target)}")

    def rotate(self, *, previous: bool = False) -> None:
        self._call("rotate", previous=previous)

    def info(self) -> dict[str, Any]:
        """Its row of `muxctl windows --json`."""
        return dict(self._call("windows")[0])


class Pane(Target):
    """A pane, known by an id such as `%3`."""

    @property
    def id(self) -> str:
        return self.target

    @property
    def session(self) -> Session:
        return Session(self.client, self.info()["session"])

    @property
    def window(self) -> Window:
        return Window(self.client, self.info()["window_id"])

    def info(self) -> dict[str, Any]:
        """Its row of `muxctl panes --json`."""
        return dict(self._call("panes")[0])

    def zoom(self) -> None:
        self._call("zoom")

    def swap(self, other: Pane) -> None:
        self._call("swap", other=other.id)

    def resize_pane(self, size: tuple[int, int]) -> None:
        self._call("resize-pane", size=list(size))

    def break_out(self, *, focus: bool = False) -> None:
        self._call("break", detached=not focus)

    def join(
        self,
        beside: Target,
        *,
        right: bool = False,
        before: bool = False,
        full: bool = False,
        size: int | str | None = None,
        focus: bool = False,
    ) -> None:
        where = placement_args(right, before, full, size)
        beside._call("join", source=self.id, detached=not focus, **where)

    def mark(self) -> None:
        """Make this the pane that the target `{marked}` means, or stop it being so."""
        self._call("mark")


class _Recording:
    """A recording that has begun, which a `with` block stops at its end."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        try:
            self._target.stop_recording()
        except NotFound:
            pass  # it ended with its pane


def pane_at(client: CommandClient, target: str) -> Pane:
    """The pane that a target means now."""
    rows = client.call("panes", target=target)
    return Pane(client, max(rows, key=lambda row: (row["focused"], row["window_current"]))["id"])
