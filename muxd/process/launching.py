"""Works out what a command's new program starts with."""

import os
import pwd
from typing import NamedTuple

from muxd.base.server_info import ServerInfo
from muxd.model.objects import Session, Size
from muxd.model.registry import Registry
from muxd.pane.pane import Pane
from muxd.pane.program import Origin
from muxd.process import hook_depth
from muxd.process.identity import with_own_identity
from muxd.process.own_commands import OwnCommands
from muxd.process.shells import shell_running
from muxd.process.ssh_agent import SshAgentLink
from muxd.screen.line import DEFAULT_CELL
from muxproto.window_size import plausible_cell
from muxproto.wire.errors import UsageError
from muxproto.wire.messages import Caller


class Initiator:
    """Whoever has a program started. With no caller, that is the server itself."""

    caller = Caller()
    # The command is tmux's, so the programs that it runs outside panes must reach muxd as `tmux`.
    in_tmux = False

    @property
    def is_remote(self) -> bool:
        """Through a forwarded socket, the caller's paths and environment are another machine's."""
        return self.caller.host not in ("", os.uname().nodename)

    def path(self, written: bytes) -> bytes:
        """Absolute, starting from the caller's directory or, if it has none here, from home."""
        start = (b"" if self.is_remote else self.caller.cwd) or os.environb.get(b"HOME", b"/")
        # No shell has read a binding, or a line typed at a prompt.
        return os.path.normpath(os.path.join(start, os.path.expanduser(written)))


class Launch(NamedTuple):
    """A program to start, if there is an `argv`. `origin` is what the caller gave for it."""

    argv: list[bytes]
    env: dict[bytes, bytes]
    cwd: bytes
    umask: int
    origin: Origin
    is_popup: bool = False
    cell: Size = DEFAULT_CELL
    # Whether to load the shell integration, if the program is a shell in a pane.
    integrates: bool = False


def in_shell(line: bytes) -> list[bytes]:
    return [b"/bin/sh", b"-c", line]


class Launcher:
    """Gives a program its caller's environment, directory and umask, and what the settings add."""

    def __init__(
        self, registry: Registry, info: ServerInfo, agent: SshAgentLink, commands: OwnCommands
    ) -> None:
        self._registry = registry
        self._info = info
        self._agent = agent
        self._commands = commands

    def launch(
        self,
        call: Initiator,
        session: Session | None,
        argv: list[bytes] | None,
        cwd: bytes | None = None,
        env: list[bytes] | None = None,
        line: bytes | None = None,
    ) -> Launch:
        """With no `argv`, it is the user's shell, which runs the `line` if there is one.

        A session that is yet to be made is None.
        """
        if argv and line is not None:
            raise UsageError("give either a line with -c, or a program after --")
        registry = self._registry
        caller = call.caller
        agent = self._agent
        origin = Origin(tuple(argv or ()), call.path(cwd or b""), tuple(env or ()))
        inherited = caller.env if caller.env and not call.is_remote else dict(os.environb)
        agent.offer(inherited.get(b"SSH_AUTH_SOCK", b""))
        own = (session.environment if session else {}).copy()
        if agent.path and "SSH_AUTH_SOCK" in registry.option("update_environment", session):
            own.pop(b"SSH_AUTH_SOCK", None)  # the link follows the client, and does not go stale
        shell = os.fsencode(registry.option("default_shell", session))
        layers = (
            with_own_identity(inherited),
            {b"SSH_AUTH_SOCK": agent.path} if agent.path else {},
            {b"SHELL": shell} if shell else {},
            registry.config.environment,
            own,
            dict(setting.partition(b"=")[::2] for setting in origin.env),
            {b"PWD": origin.cwd, b"MUXD_SOCKET": os.fsencode(self._info.socket)},
            {b"MUXD_INSTANCE": self._info.instance.encode()},
        )
        merged = {name: value for layer in layers for name, value in layer.items()}
        variables = {name: value for name, value in merged.items() if value is not None}
        if line is not None:
            chosen = list(map(os.fsencode, registry.option("shell", session)))
            own_shell = chosen[0] if shell_running(chosen) else shell or variables.get(b"SHELL")
            argv = [own_shell or account_shell(), b"-c", line]
            origin = origin._replace(argv=tuple(argv), is_line=True)
        elif not argv:
            argv = list(map(os.fsencode, registry.option("shell", session)))
            line = b"" if argv else os.fsencode(registry.option("default_command", session))
            argv = argv or [shell or variables.get(b"SHELL") or account_shell()]
            if line:
                argv += (b"-c", line)
            elif registry.option("login_shell", session):
                argv.insert(1, b"-l")
        variables |= self._commands.for_muxctl(variables)
        if registry.option("tmux") or call.in_tmux:
            number = session.number - 1 if session else registry.next_session
            variables |= self._commands.for_tmux(variables, number)
        viewer = session.active_client() if session else None
        cell = (viewer and viewer.cell) or plausible_cell(caller.cell_width, caller.cell_height)
        umask = caller.umask & 0o777
        launch = Launch(argv, variables, origin.cwd, umask, origin, cell=cell or DEFAULT_CELL)
        return launch._replace(integrates=registry.option("shell_integration", session))

    def outside(
        self,
        call: Initiator,
        pane: Pane | None,
        argv: list[bytes],
        cwd: bytes | None = None,
        env: list[bytes] | None = None,
    ) -> Launch:
        """For a program that has no terminal. To a muxctl that it runs, it is in this pane."""
        session = self._registry.session_of(pane) if pane else None
        launch = self.launch(call, session, argv, cwd, env)
        if pane and session:
            launch.env[b"MUXD_PANE"] = pane.id.encode()
            launch.env[b"MUXD_SESSION"] = session.name.encode()
        if session is None and b"TMUX" in launch.env:
            launch.env[b"TMUX"] = launch.env[b"TMUX"].rpartition(b",")[0] + b",-1"
        if depth := hook_depth.current():
            launch.env[b"MUXD_HOOK_DEPTH"] = b"%d" % depth
        return launch


def account_shell() -> bytes:
    try:
        return os.fsencode(pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh")
    except KeyError:
        return b"/bin/sh"
