"""Sessions, windows and panes as objects. Leaving a `with` block kills one."""

from __future__ import annotations

import os

from muxctl.driving import Driven
from muxctl.values import (
    placement_args,
    program_args,
)
from muxproto.wire.errors import NoServer, NotFound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Self

    from muxctl.command_client import CommandClient
    from muxctl.values import Word


class Target(Driven):
    """What works on any target. On a session or window, it acts on the current pane."""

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

    def float(
        self,
        argv: Sequence[Word] | None = None,
        *,
        name: str | None = None,
        size: str | None = None,
        at: tuple[int, int] | None = None,
        follow: bool = False,
        focus: bool = False,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Pane:
        """Show the floating pane of this name, or the scratch one, and start it if need be."""
        how = {"name": name, "size": size, "at": at and list(at), "follow": follow, "show": True}
        made = self._call("float", detached=not focus, **how, **program_args(argv, cwd, env))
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

    def hide(self) -> None:
        """For a floating pane. Its `float` shows it again."""
        self._call("float", hide=True)

    def float_pane(self, *, size: str | None = None, at: tuple[int, int] | None = None) -> None:
        """Float it if it is tiled, and else tile it."""
        self._call("float-pane", size=size, at=at and list(at))

    def move_pane(self, at: tuple[int, int]) -> None:
        self._call("move-pane", at=list(at))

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


def pane_at(client: CommandClient, target: str) -> Pane:
    """The pane that a target means now."""
    rows = client.call("panes", target=target)
    return Pane(client, max(rows, key=lambda row: (row["focused"], row["window_current"]))["id"])
