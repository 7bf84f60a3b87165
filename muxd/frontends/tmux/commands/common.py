"""What several of tmux's commands do alike: move the focus, and start programs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from muxd.formats.escaping import visible
from muxd.formats.inert import plain
from muxd.formats.shell import is_shell_line, shell_line
from muxd.frontends.tmux.context import storable
from muxd.frontends.tmux.invocation import Invocation
from muxd.frontends.tmux.option_store import value_of
from muxd.model.objects import Client, Session, Size, WindowLink, clamped
from muxd.model.rules import DEFAULT_SIZE
from muxd.model.targets import Target, in_window
from muxd.operations import arranging, floating, viewing
from muxd.pane.pane import Pane
from muxd.process.launching import Launch, Launcher, in_shell
from muxd.settings import Environment
from muxproto.wire.errors import LimitExceeded, MuxError, Refused
from muxproto.wire.messages import Caller

PLACE = "#{session_name}:#{window_index}.#{pane_index}"
_MAX_NAME = 1024


def with_own_focus(cmd: Invocation, session: Session) -> Client | None:
    """The calling client, if it is in this session and does not share its focus with others."""
    client = cmd.call.client
    return client if client and client.session is session and not session.shares_focus else None


def show(cmd: Invocation, window: WindowLink) -> None:
    """Only for a key does a floating pane keep the focus. A script goes on to type there."""
    with floating.changing_windows(cmd.registry, cmd.call.client):
        if client := with_own_focus(cmd, window.session):
            viewing.focus(cmd.registry, client, client.focus_in(window), window)
        else:
            viewing.show(cmd.registry, window)
        cmd.go(in_window(window))


def select(cmd: Invocation, window: WindowLink, pane: Pane) -> None:
    """A zoomed window stays so only with -Z."""
    with cmd.registry.changing(window.session):
        if (own := cmd.call.client) and own.has_own_pane and own.window is window:
            viewing.select_own(cmd.registry, own, pane)
        elif (client := with_own_focus(cmd, window.session)) and client.window is window:
            if window.zoomed and cmd.has("Z"):
                arranging.zoom(cmd.registry, window, pane)
            viewing.focus(cmd.registry, client, pane, window)
        else:
            viewing.select(cmd.registry, window, pane, keep_zoom=cmd.has("Z"))


def name_from(cmd: Invocation, written: str, target: Target | None) -> str:
    name = storable(visible(plain(cmd.expand(written, target))))
    if len(name) > _MAX_NAME:
        raise LimitExceeded(f"the name is too long: at most {_MAX_NAME} characters")
    return name


def default_size(cmd: Invocation, session: Session | None) -> Size:
    cols, _, rows = str(value_of(cmd.registry, "default-size", session)).partition("x")
    is_size = cols.isdecimal() and rows.isdecimal() and len(cols + rows) < 20
    return clamped(int(cols), int(rows), least=1) if is_size else DEFAULT_SIZE


def directory(cmd: Invocation, target: Target | None, letter: str = "c") -> bytes:
    """Relative to a script's directory, or else the session's. A missing one gives HOME."""
    call = cmd.call
    home = os.environb.get(b"HOME", b"/")
    start = call.path(b"") if cmd.is_from_a_script or target is None else target.session.directory
    written = os.fsencode(plain(cmd.expand(cmd.code(letter) or "", target)))
    path = os.path.normpath(os.path.join(start or home, written))
    return next(filter(os.path.isdir, (path, home)), b"/")


def program(cmd: Invocation, session: Session | None, words: list[str]) -> list[bytes]:
    """One word is a line for the shell, and several are a program and its arguments."""
    if len(words) == 1:
        shell = str(value_of(cmd.registry, "default-shell", session))
        return [os.fsencode(shell), b"-c", os.fsencode(shell_line(words[0]))]
    return [
        os.fsencode((shell_line if is_shell_line(words[:at]) else plain)(word))
        for at, word in enumerate(words)
    ]


def as_server(cmd: Invocation, changes: Environment | None = None) -> Caller:
    """A caller whose programs start from the server's environment, as tmux's do."""
    call = cmd.call
    env = dict(os.environb)
    if cmd.is_from_a_script and b"PATH" in call.caller.env:
        env[b"PATH"] = call.caller.env[b"PATH"]
    kept = {name: value for name, value in (env | (changes or {})).items() if value is not None}
    return Caller(cwd=call.caller.cwd, env=kept, umask=call.caller.umask, pane=call.caller.pane)


def settings_given(cmd: Invocation) -> list[bytes]:
    return [os.fsencode(plain(each)) for each in cmd.every("e") if each.find("=") > 0]


def launch_for(
    cmd: Invocation,
    launcher: Launcher,
    session: Session | None,
    cwd: bytes,
    otherwise: tuple[bytes, ...] = (),
    changes: Environment | None = None,
) -> Launch:
    """The program that the command's arguments name, or `otherwise`, or else a shell."""
    words = cmd.every_word()
    call = replace(cmd.call, caller=as_server(cmd, changes), in_tmux=False)
    argv = program(cmd, session, words) or list(otherwise)
    # A script's PATH wins over the session's, as in tmux, but is not kept for a respawn.
    env = call.caller.env
    given = settings_given(cmd)
    path = [b"PATH=" + env[b"PATH"]] if cmd.is_from_a_script and b"PATH" in env else []
    launch = launcher.launch(call, session, argv, cwd, path + given)
    return launch._replace(origin=launch.origin._replace(env=tuple(given)))


def shell_launch(cmd: Invocation, launcher: Launcher, target: Target | None, line: str) -> Launch:
    """For an expanded shell line that runs with no terminal."""
    call = replace(cmd.call, caller=as_server(cmd))
    argv = in_shell(os.fsencode(shell_line(line)))
    return launcher.outside(call, target.pane if target else None, argv, directory(cmd, target))


@contextmanager
def failing_as(heading: str) -> Iterator[None]:
    """tmux says what it was doing before it gives the cause."""
    try:
        yield
    except MuxError as error:
        raise Refused(f"{heading}: {error}") from None
