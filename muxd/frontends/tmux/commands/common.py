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
from muxd.model.targets import Target
from muxd.operations import arranging, viewing
from muxd.pane.pane import Pane
from muxd.process.launching import Launch, Launcher
from muxd.settings import Environment
from muxproto.wire.errors import LimitExceeded, MuxError, Refused
from muxproto.wire.messages import Caller

PLACE = "#{session_name}:#{window_index}.#{pane_index}"
_MAX_NAME = 1024


def with_own_focus(use: Invocation, session: Session) -> Client | None:
    """The client whose key this is, if it moves about this session by itself."""
    client = use.call.client
    return client if client and client.session is session and not session.shares_focus else None


def show(use: Invocation, window: WindowLink) -> None:
    if client := with_own_focus(use, window.session):
        viewing.focus(use.registry, client, client.focus_in(window), window)
    else:
        viewing.show(use.registry, window)
    use.go(Target(window, window.focus, window.index))


def select(use: Invocation, window: WindowLink, pane: Pane) -> None:
    """A zoomed window stays so only with -Z."""
    with use.registry.changing(window.session):
        if (client := with_own_focus(use, window.session)) and client.window is window:
            if window.zoomed and use.has("Z"):
                arranging.zoom(use.registry, window, pane)
            viewing.focus(use.registry, client, pane, window)
        else:
            viewing.select(use.registry, window, pane, keep_zoom=use.has("Z"))


def name_from(use: Invocation, written: str, found: Target | None) -> str:
    name = storable(visible(plain(use.expand(written, found))))
    if len(name) > _MAX_NAME:
        raise LimitExceeded(f"the name is too long: at most {_MAX_NAME} characters")
    return name


def default_size(use: Invocation, session: Session | None) -> Size:
    cols, _, rows = str(value_of(use.registry, "default-size", session)).partition("x")
    is_size = cols.isdecimal() and rows.isdecimal() and len(cols + rows) < 20
    return clamped(int(cols), int(rows), least=1) if is_size else DEFAULT_SIZE


def directory(use: Invocation, found: Target | None, letter: str = "c") -> bytes:
    """A script's own, or for a key the session's. As in tmux, one that is not there gives home."""
    call, home = use.call, os.environb.get(b"HOME", b"/")
    start = call.path(b"") if use.is_from_a_script or found is None else found.session.directory
    written = os.fsencode(plain(use.expand(use.code(letter) or "", found)))
    path = os.path.normpath(os.path.join(start or home, written))
    return next(filter(os.path.isdir, (path, home)), b"/")


def program(use: Invocation, session: Session | None, words: list[str]) -> list[bytes]:
    """One word is a line for the shell, and several are a program and its arguments."""
    if len(words) == 1:
        words = [str(value_of(use.registry, "default-shell", session)), "-c", *words]
        return [*map(os.fsencode, words[:2]), os.fsencode(shell_line(words[2]))]
    return [
        os.fsencode((shell_line if is_shell_line(words[:at]) else plain)(word))
        for at, word in enumerate(words)
    ]


def as_server(use: Invocation, changes: Environment | None = None) -> Caller:
    """A caller whose programs start from the server's environment, as tmux's do."""
    call, env = use.call, dict(os.environb)
    if use.is_from_a_script and b"PATH" in call.caller.env:
        env[b"PATH"] = call.caller.env[b"PATH"]
    kept = {name: value for name, value in (env | (changes or {})).items() if value is not None}
    return Caller(cwd=call.caller.cwd, env=kept, umask=call.caller.umask, pane=call.caller.pane)


def settings_given(use: Invocation) -> list[bytes]:
    return [os.fsencode(plain(each)) for each in use.every("e") if each.find("=") > 0]


def launch_for(
    use: Invocation,
    launcher: Launcher,
    session: Session | None,
    cwd: bytes,
    otherwise: tuple[bytes, ...] = (),
    changes: Environment | None = None,
) -> Launch:
    """The program that the command's arguments name, or `otherwise`, or else a shell."""
    words = use.every_word()
    use.refuse_if(words == [""], "a pane with no program is not supported by muxd")
    call = replace(use.call, caller=as_server(use, changes), in_tmux=False)
    argv = program(use, session, words) or list(otherwise)
    # A script's PATH wins over the session's, as in tmux, but is not kept for a respawn.
    env, given = call.caller.env, settings_given(use)
    path = [b"PATH=" + env[b"PATH"]] if use.is_from_a_script and b"PATH" in env else []
    launch = launcher.launch(call, session, argv, cwd, path + given)
    return launch._replace(origin=launch.origin._replace(env=tuple(given)))


@contextmanager
def failing_as(heading: str) -> Iterator[None]:
    """tmux says what it was doing before it gives the cause."""
    try:
        yield
    except MuxError as error:
        raise Refused(f"{heading}: {error}") from None
