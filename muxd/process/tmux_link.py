"""The private folder whose `tmux` reaches muxd, and the variables that lead programs to it."""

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

# Plugins call this by the hundred, so Python is spared the search for its site packages.
_LAUNCHER = """{first_lines}
import sys
sys.path = {paths!a}
from muxproto.launcher import launch
launched = launch("tmux")
from muxctl.tmux.main import main
main(launched)
"""
# The least that any kernel reads of a #! line.
_LONGEST_FIRST_LINE = 127
# A login shell may replace PATH, as Debian's /etc/profile does. After their start-up files, bash
# runs $PROMPT_COMMAND and the POSIX shells read $ENV.
_MEND_PATH = 'case :$PATH: in *:"$MUXD_TMUX":*) ;; *) PATH=${MUXD_TMUX:+$MUXD_TMUX:}$PATH ;; esac'


class TmuxLink(Service):
    """Makes the folder when it is first needed, and again if something has cleared it away."""

    def __init__(self, info: ServerInfo) -> None:
        self._socket = info.socket
        self._folder = f"{info.socket}.tmux"
        self._is_written = False

    def variables(self, env: dict[bytes, bytes], session_number: int) -> dict[bytes, bytes]:
        """What to add to a program's environment."""
        added = {b"TMUX": os.fsencode(f"{self._socket},{os.getpid()},{session_number}")}
        try:
            self.write()
        except (OSError, MuxError) as error:
            log(f"programs will not find muxd as 'tmux': {error}")
            return added
        folder = os.fsencode(self._folder)
        others = [each for each in env.get(b"PATH", b"/usr/bin:/bin").split(b":") if each != folder]
        added |= {b"PATH": b":".join([folder, *others]), b"MUXD_TMUX": folder}
        unless_set = {b"PROMPT_COMMAND": _MEND_PATH.encode(), b"ENV": folder + b"/path.sh"}
        return added | {name: value for name, value in unless_set.items() if name not in env}

    def write(self) -> None:
        if self._is_written and os.path.exists(f"{self._folder}/tmux"):
            return
        with suppress(FileExistsError):
            os.mkdir(self._folder, 0o700)
        check_private(self._folder)
        paths = list(filter(os.path.isdir, sys.path))
        launcher = _LAUNCHER.format(first_lines=_starting(sys.executable), paths=paths)
        for name, text in (("path.sh", f"{_MEND_PATH}\n"), ("tmux", launcher)):
            with open(draft := f"{self._folder}/.{name}", "wb") as file:
                file.write(os.fsencode(text))
            os.chmod(draft, 0o700)
            os.replace(draft, f"{self._folder}/{name}")
        self._is_written = True

    def start(self) -> None:
        """After an upgrade, the programs that are running should call the new code."""
        if os.path.exists(f"{self._folder}/tmux"):
            self.variables({}, 0)

    def stop(self) -> None:
        if self._is_written:
            shutil.rmtree(self._folder, ignore_errors=True)


def _starting(python: str) -> str:
    """A #! line cannot hold every path. Going through the shell can, and takes a little longer."""
    line, quoted = f"#!{python} -IS", shlex.quote(python)
    if quoted == python and len(line) <= _LONGEST_FIRST_LINE:
        return line
    return f"""#!/bin/sh\n'''exec' {quoted} -IS "$0" "$@"\n'''"""
