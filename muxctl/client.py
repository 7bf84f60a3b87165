"""The Python API's entry point. The `muxctl` command is built on it."""

from __future__ import annotations

import os
import sys

from muxctl.all_hosts import AllHosts
from muxctl.connection import start_server
from muxctl.finding import Finding
from muxctl.handles import Pane, Session, Window, pane_at
from muxctl.requests import Requester
from muxctl.scoped import Scoped
from muxctl.sharing import Sharing
from muxctl.values import MAX_PART, Completed, KeptRun, as_bytes, kept_run, program_args
from muxproto.commands.parsing import find
from muxproto.wire.address import socket_path
from muxproto.wire.errors import NoServer, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Mapping, Sequence
    from typing import Any, Self

    from muxctl.values import Sink, Word


class Client(AllHosts, Sharing, Scoped, Finding):
    """Talks to the server on `socket`, or on the usual one. Threads may share a client.

    With a `host`, it is that host's server, reached through ssh. `far_muxctl` says where muxctl
    is there, if it is not on the PATH.

    Failures are MuxErrors, a subclass for each error code. `on_notice` gets what is no part of a
    command's output, such as a gap in `tail`; at first it prints to standard error.
    """

    def __init__(
        self,
        socket: str | os.PathLike[str] | None = None,
        *,
        host: str | None = None,
        far_muxctl: str | None = None,
    ) -> None:
        path = None if socket is None else os.fspath(socket)
        self.host = host
        if host is not None:
            from muxctl.remote.requests import FarRequester
            from muxproto.files.hosts import find_host

            self._place = far = find_host(host, far_muxctl, path)
            super().__init__(far.socket, FarRequester(far))
        elif far_muxctl is not None:
            raise UsageError("--far-muxctl is about another host: name that with -H")
        else:
            self._place = path = socket_path(path)
            super().__init__(path, Requester(path))
        self._clean_up: Callable[[], object] = self.requester.close

    @classmethod
    def private(cls, config: str = "") -> Self:
        """A throwaway server with this TOML for its config. `close` ends it and its programs.

        It saves nothing.
        """
        import tempfile
        import weakref

        directory = tempfile.mkdtemp(prefix="muxd-", dir="/tmp")  # short enough for a socket
        client = cls(f"{directory}/socket")
        client._clean_up = weakref.finalize(client, _throw_away, client.requester, directory)
        with open(f"{directory}/config.toml", "w", encoding="utf-8") as file:
            file.write(config)
        start_server(client.socket, "--config", file.name, "--no-save")
        return client

    def close(self) -> None:
        self._clean_up()

    def cancel(self) -> None:
        """From any thread: withdraw the calls in progress. They and all later ones fail."""
        self.requester.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Sessions and panes

    def new(
        self,
        name: str | None = None,
        argv: Sequence[Word] | None = None,
        *,
        size: tuple[int, int] | None = None,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
        group: str | None = None,
    ) -> Session:
        """A detached session that runs `argv`, or a shell. Starts the server if need be."""
        program = program_args(argv, cwd, env) | {"group": group}
        made = self.call("new", name=name, detached=True, size=size and list(size), **program)
        return Session(self, made["session"])

    def tmux(self, *words: Word) -> Completed:
        """Run a command line of tmux's. Its errors go to `on_notice`."""
        output = bytearray()
        done = self.call("tmux", output.extend, words=list(map(os.fsencode, words)))
        return Completed(done["status"], output.decode(errors="replace"))

    def wait_run(
        self,
        id: str,
        *,
        after: int = 0,
        timeout: float | None = None,
        on_output: Sink | None = None,
    ) -> KeptRun:
        """For a run that `start` began, and its output from byte `after` on."""
        output = bytearray()
        done = self.call("wait", on_output or output.extend, run=id, after=after, timeout=timeout)
        return kept_run(done, output)

    def session(self, name: str) -> Session:
        return Session(self, self.call("panes", target=name)[0]["session"])

    def window(self, target: str) -> Window:
        return self.pane(target).window

    def pane(self, target: str | None = None) -> Pane:
        """The pane that a target means now."""
        return pane_at(self, target or ":.")

    def list(self, format: str | None = None) -> Sequence[dict[str, Any]]:
        """The rows of `muxctl list --json`. With a format, each has it as `formatted`."""
        try:
            return tuple(self.call("list", format=format))
        except NoServer:
            return ()

    def sessions(self) -> Sequence[Session]:
        return [Session(self, row["name"]) for row in self.list()]

    def windows(self) -> Sequence[Window]:
        return [Window(self, row["id"]) for row in self.call("windows")]

    def panes(self) -> Sequence[Pane]:
        return [Pane(self, row["id"]) for row in self.call("panes")]

    # The command log

    def output(self, id: int) -> str:
        """That of a logged command. If only its end is left, `on_notice` is told."""
        return b"".join(self.stream("output", id=id)).decode()

    def rerun(self, id: int) -> int:
        """Type a logged command again in its pane. Returns a mark for that pane's `wait`."""
        return int(self.call("rerun", id=id)["mark"])

    def _find(self, command: str, all: bool, args: dict[str, Any]) -> Sequence[dict[str, Any]]:
        if not all:
            return tuple(self.call(command, **args))
        from muxctl.remote.survey import gather

        return tuple(gather(self._all_places(), command, args, self.on_notice))

    # Saves and workspace files

    def saved(self) -> Sequence[dict[str, Any]]:
        """The rows of `muxctl list --saved --json`. This starts no server on this machine."""
        try:
            return tuple(self.call("list", saved=True))
        except NoServer:
            if self.host is not None:
                raise
            from muxproto.files import saves

            rows, _, problems = saves.listed(self.socket)
        for problem in problems:
            self.on_notice(problem)
        return tuple(rows)

    def restore(self, name: str | None = None) -> Sequence[Session]:
        """Returns the sessions that it brought back. Starts the server if need be."""
        return [Session(self, each) for each in self.call("restore", name=name)["sessions"]]

    def up(self, file: Word = ".") -> Sequence[Session]:
        """Build what is missing of a workspace file's sessions, and return them all."""
        built = self.call("up", file=os.fsencode(file), detached=True)
        return [Session(self, name) for name in built["sessions"]]

    # Buffers

    def buffers(self) -> Sequence[dict[str, Any]]:
        """The rows of `muxctl buffers --json`, newest first."""
        return tuple(self.call("buffers"))

    def buffer(self, name: str | None = None) -> bytes:
        return b"".join(self.stream("buffer", name=name))

    def set_buffer(
        self, text: str | bytes, name: str | None = None, *, append: bool = False
    ) -> str:
        """Returns the buffer's name."""
        data = as_bytes(text)
        for at in range(0, len(data) or 1, MAX_PART):
            part = data[at : at + MAX_PART]
            name = self.call("buffer", name=name, text=part, append=append or at > 0)["name"]
        return str(name)

    def delete_buffer(self, name: str | None = None) -> None:
        self.call("buffer", name=name, delete=True)

    # Keys and hooks

    def bind(
        self,
        key: str,
        *commands: str,
        table: str | None = None,
        repeat: bool = False,
        note: str | None = None,
        condition: str | None = None,
        shell_condition: str | None = None,
        otherwise: Sequence[str] = (),
    ) -> None:
        """Each of `commands` and `otherwise` is a command line."""
        action = _action(commands, condition, shell_condition, otherwise)
        self.call("bind", key=key, table=table, repeat=repeat, note=note, **action)

    def unbind(self, key: str, *, table: str | None = None) -> None:
        self.call("unbind", key=key, table=table)

    def bindings(self, table: str | None = None) -> Sequence[dict[str, Any]]:
        return tuple(self.call("bindings", table=table, json=True))

    def hook(
        self,
        event: str,
        *commands: str,
        condition: str | None = None,
        shell_condition: str | None = None,
        otherwise: Sequence[str] = (),
    ) -> None:
        """With no commands, this removes the event's hook."""
        self.call("hook", event=event, **_action(commands, condition, shell_condition, otherwise))

    def hooks(self) -> Sequence[dict[str, Any]]:
        return tuple(self.call("hooks"))

    def overview(self) -> None:
        """Open the overview of all panes at the active client."""
        self.call("overview")

    def next_waiting(self) -> None:
        """Move the active client to the next pane that needs the user."""
        self.call("next-waiting")

    def menu(self, *items: tuple[str, str, str], title: str | None = None) -> None:
        """Each item is a label, a key or "", and a command line."""
        self.call("menu", items=[word for item in items for word in item], title=title)

    def _call(self, command: str, on_output: Sink | None = None, /, **args: Any) -> Any:
        return self.call(command, on_output, **args)

    # The server

    def clients(self) -> Sequence[dict[str, Any]]:
        return tuple(self.call("clients"))

    def status(self) -> dict[str, Any]:
        return dict(self.call("status"))

    def events(self) -> Generator[dict[str, Any], None, None]:
        """Every event from the moment that this returns."""
        import json

        chunks = self.stream("events")
        next(chunks)  # "subscribed", alone
        return (json.loads(line) for chunk in chunks for line in chunk.splitlines())

    def attach(self, name: str = "main", *, read_only: bool = False) -> int:
        """Attach this process's terminal until it is detached. Returns muxctl's exit status."""
        import subprocess

        # In a process of its own, since it takes over signals and stops itself when suspended.
        muxctl = [sys.executable, "-P", "-m", "muxctl", "-S", self.socket]
        if not isinstance(place := self._place, str):
            muxctl += ("-H", place.host, "--far-muxctl", place.muxctl)
        return subprocess.call([*muxctl, "attach", *(["-r"] if read_only else []), name])

    def reload(self) -> None:
        self.call("reload")

    def upgrade(self, python: Word | None = None, *, force: bool = False) -> None:
        self.call("upgrade", python=None if python is None else os.fsencode(python), force=force)

    def shutdown(self, forget: bool = False) -> None:
        """`restore` can bring the sessions back, unless they are forgotten."""
        self.call("shutdown", forget=forget)


def _action(
    commands: Sequence[str],
    condition: str | None,
    shell_condition: str | None,
    otherwise: Sequence[str],
) -> dict[str, Any]:
    if isinstance(otherwise, str):
        raise TypeError("otherwise is a list of command lines")
    conditions = {"condition": condition, "shell_condition": shell_condition}
    return conditions | {"commands": [*commands] or None, "otherwise": [*otherwise]}


def _throw_away(requester: Requester, directory: str) -> None:
    import shutil

    try:
        for _ in requester.exchange(find("shutdown"), {}):
            pass
    except NoServer:
        pass
    finally:
        requester.close()
        shutil.rmtree(directory)
