"""Works out what a command's new program starts with."""

import os

from muxd.server.call import Call
from muxd.server.identity import with_own_identity
from muxd.server.programs import Launch
from muxd.server.ssh_agent import SshAgentLink


def launch_for(
    call: Call,
    agent: SshAgentLink,
    argv: list[bytes] | None,
    cwd: bytes | None = None,
    env: list[bytes] | None = None,
) -> Launch:
    """A program with the caller's environment, directory and umask."""
    caller = call.caller
    settings = dict(setting.partition(b"=")[::2] for setting in env or [])
    inherited = caller.env if caller.env and not call.is_remote else dict(os.environb)
    agent.offer(inherited.get(b"SSH_AUTH_SOCK", b""))
    stable = {b"SSH_AUTH_SOCK": agent.path} if agent.path else {}
    argv = argv or [os.fsencode(word) for word in call.registry.config.shell]
    variables = with_own_identity(inherited) | stable | settings
    return Launch(argv, variables, call.path(cwd or b""), caller.umask & 0o777)
