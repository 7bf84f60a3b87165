"""Private folders whose `muxctl` and `tmux` run this server's code, and the way to them."""

import os
import shlex
import shutil
import sys
from contextlib import suppress

from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxproto.wire.address import check_private
from muxproto.wire.errors import MuxError

# Plugins call tmux by the hundred, so Python is spared the search for its site packages.
_LAUNCHER = """{first_lines}
import sys
sys.path = {paths!a}
from muxproto.launcher import launch
launched = launch({name!r})
from {module} import main
main(launched)
"""
# The least that any kernel reads of a #! line.
_LONGEST_FIRST_LINE = 127
_USUAL_PATH = b"/usr/bin:/bin"


class _CommandFolder:
    """Holds one command. It is made when first needed, and again if it has been cleared away."""

    def __init__(self, path: str, name: str, module: str) -> None:
        self._path = path
        self._name = name
        self._module = module
        self._is_written = False

    @property
    def exists(self) -> bool:
        return os.path.exists(f"{self._path}/{self._name}")

    def ready(self) -> bytes:
        """Its path, or nothing if it cannot be made."""
        try:
            if not (self._is_written and self.exists):
                self._write()
        except (OSError, MuxError) as error:
            log(f"programs will not find muxd as {self._name!r}: {error}")
            return b""
        return os.fsencode(self._path)

    def remove(self) -> None:
        if self._is_written:
            shutil.rmtree(self._path, ignore_errors=True)

    def _write(self) -> None:
        with suppress(FileExistsError):
            os.mkdir(self._path, 0o700)
        check_private(self._path)
        launcher = _LAUNCHER.format(
            first_lines=_starting(sys.executable),
            paths=list(filter(os.path.isdir, sys.path)),
            name=self._name,
            module=self._module,
        )
        with open(draft := f"{self._path}/.{self._name}", "wb") as file:
            file.write(os.fsencode(launcher))
        os.chmod(draft, 0o700)
        os.replace(draft, f"{self._path}/{self._name}")
        self._is_written = True


class OwnCommands(Service):
    """Each method returns what to add to a program's environment."""

    def __init__(self, info: ServerInfo) -> None:
        self._socket = info.socket
        # The shell integration knows the first by its name.
        self._muxctl = _CommandFolder(f"{info.socket}.bin", "muxctl", "muxctl.cli")
        self._tmux = _CommandFolder(f"{info.socket}.tmux", "tmux", "muxctl.tmux.main")

    def for_muxctl(self, env: dict[bytes, bytes]) -> dict[bytes, bytes]:
        """A PATH that has a muxctl stays as it is."""
        path, folder = env.get(b"PATH", _USUAL_PATH), self._muxctl.ready()
        is_found = any(os.access(each + b"/muxctl", os.X_OK) for each in path.split(b":"))
        return {} if is_found or not folder else {b"PATH": path + b":" + folder}

    def for_tmux(self, env: dict[bytes, bytes], session_number: int) -> dict[bytes, bytes]:
        added = {b"TMUX": os.fsencode(f"{self._socket},{os.getpid()},{session_number}")}
        if folder := self._tmux.ready():
            others = [each for each in env.get(b"PATH", _USUAL_PATH).split(b":") if each != folder]
            added |= {b"PATH": b":".join([folder, *others]), b"MUXD_TMUX": folder}
        return added

    def start(self) -> None:
        """After an upgrade, the programs that are running should call the new code."""
        for folder in (self._muxctl, self._tmux):
            if folder.exists:
                folder.ready()

    def stop(self) -> None:
        self._muxctl.remove()
        self._tmux.remove()


def _starting(python: str) -> str:
    """A #! line cannot hold every path. Going through the shell can, and takes a little longer."""
    line, quoted = f"#!{python} -IS", shlex.quote(python)
    if quoted == python and len(line) <= _LONGEST_FIRST_LINE:
        return line
    return f"""#!/bin/sh\n'''exec' {quoted} -IS "$0" "$@"\n'''"""
