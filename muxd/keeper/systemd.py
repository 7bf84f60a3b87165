"""Tells systemd how a unit fares, and starts a background muxd in a scope of its own."""

import os
import pwd
import re
import signal
import socket
import sys

from muxd.base.log import log
from muxd.base.system import control_groups

_IN_SCOPE = "MUXD_IN_SCOPE"
_PATIENCE_SECONDS = 10
# Scopes have had this setting since systemd 253, and before that stopped for no such kill.
_PROPERTIES: tuple[list[str], ...] = (["--property=OOMPolicy=continue"], [])


def tell_systemd(address: bytes, news: str) -> None:
    """In sd_notify's protocol, where a leading @ marks an abstract address."""
    if not address:  # muxd is no unit
        return
    address = b"\0" + address[1:] if address.startswith(b"@") else address
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.sendto(news.encode(), socket.MSG_DONTWAIT, address)
    except OSError as error:
        log(f"cannot tell the service manager {news}: {error}")


def started_in_own_scope(words: list[str]) -> bool:
    """Runs `muxd WORDS` through systemd-run. False if this process is to be the keeper itself.

    Otherwise muxd stays in the scope of the terminal that started it. Stopping that scope would end
    every program, and systemd stops it when any one process in it is killed for want of memory.
    """
    if os.environ.pop(_IN_SCOPE, None) or not _user_manager_may_run() or _would_end_at_logout():
        return False
    import subprocess  # most starts have no need of it

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # while it is ignored, every status reads as 0
    scope = ["systemd-run", "--user", "--scope", "--quiet", "--collect", "--description=muxd"]
    for properties in _PROPERTIES:
        unit = f"--unit=muxd-{os.urandom(4).hex()}"
        try:
            starter = subprocess.run(
                [*scope, unit, *properties, "--", sys.executable, "-P", "-m", "muxd", *words],
                env=os.environ | {_IN_SCOPE: "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                timeout=_PATIENCE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return False
        if starter.returncode == 0 or b"OOMPolicy" not in starter.stderr:
            # If muxd itself failed, it does so again here, where it can say why.
            return starter.returncode == 0
    return False


def _user_manager_may_run() -> bool:
    return bool(os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("DBUS_SESSION_BUS_ADDRESS"))


def _would_end_at_logout() -> bool:
    """Without lingering, the user's manager stops with the last login, and so do its scopes.

    A process that stays in a login's own scope, as one started over ssh does, outlives that.
    """
    if not any(re.search(r"/session-\w+\.scope$", path) for path in control_groups().values()):
        return False
    try:
        return not os.path.exists(f"/var/lib/systemd/linger/{pwd.getpwuid(os.getuid()).pw_name}")
    except KeyError:
        return True
