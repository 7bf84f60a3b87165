"""Works out why ssh has ended, from its status and its last words."""

import re

from muxproto.files.hosts import Host
from muxproto.text import printable, quoted
from muxproto.wire.errors import Disconnected

_SSH_FAILED = 255
_NOT_EXECUTABLE = 126
_NOT_FOUND = 127
# What ssh says, the cause and the cure, and whether the user could put it right at a prompt.
_CAUSES = (
    ("Could not resolve hostname", "no such host", "check its name, and ~/.ssh/config", False),
    (
        "Permission denied \\(|Too many authentication failures",
        "it refused your key or password",
        "check the user's name; 'ssh-add' unlocks a key, and 'ssh-copy-id' installs one",
        True,
    ),
    (
        "IDENTIFICATION HAS CHANGED",
        "its host key has changed",
        "if you know why, remove the old one with 'ssh-keygen -R'",
        True,
    ),
    (
        "Host key verification failed",
        "its host key is not accepted",
        "connect once from a terminal, and check the key",
        True,
    ),
    ("Connection refused", "connection refused", "check that sshd runs there, and its port", False),
    ("Connection (closed|reset) by", "it hung up", "check the network, and sshd's log", False),
    ("timed out|unreachable|No route", "no route to it", "check the network", False),
)


class LinkLost(Disconnected):
    """There is no link to a host. `cause` is short; `needs_user` says that a prompt could help."""

    cause = ""
    needs_user = False
    # Whether ssh itself failed, and whether it worked but found no muxd in the usual places.
    is_ssh_failure = False
    lacks_muxd = False


def link_lost(host: Host, cause: str, cure: str, needs_user: bool = False) -> LinkLost:
    error = LinkLost(f"cannot reach {printable(host.host)}: {cause}: {cure}")
    error.cause = cause
    error.needs_user = needs_user
    return error


def why_no_relay(host: Host, status: int | None, said: str) -> LinkLost:
    """For an ssh that ended before the relay had started."""
    install = f"'muxctl -H {printable(host.host)} install'"
    if status == _NOT_FOUND and not host.names_muxctl:
        cure = f"{install} puts it in your home there; or say where it is, with --far-muxctl"
        error = link_lost(host, "muxd is not installed there", cure)
        error.lacks_muxd = True
        return error
    if status in (_NOT_FOUND, _NOT_EXECUTABLE):
        cause = f"{quoted(host.muxctl)} {'is not found' if status == _NOT_FOUND else 'cannot run'}"
        cure = f"give no path, and muxctl looks in the usual places; or run {install}"
        return link_lost(host, f"{cause} there", cure)
    if "unknown command 'relay'" in said:
        return link_lost(host, "its muxd is too old for -H", f"install this one with {install}")
    error = why_ssh_ended(host, status, said)
    error.is_ssh_failure = status == _SSH_FAILED
    return error


def why_ssh_ended(host: Host, status: int | None, said: str) -> LinkLost:
    for pattern, cause, cure, needs_user in _CAUSES if status == _SSH_FAILED else ():
        if re.search(pattern, said):
            return link_lost(host, cause, cure, needs_user)
    last_line = printable(said.strip().rpartition("\n")[2].strip()[:200])
    cause = last_line or f"ssh ended with status {status}"
    return link_lost(host, cause, f"try 'ssh {printable(host.host)} {printable(host.muxctl)} -V'")
