"""One ssh process that runs a program on another host, and that cannot outlive this process."""

import os
import signal
import socket
import subprocess
from contextlib import suppress

from muxproto.text import quoted
from muxproto.wire.errors import SpawnFailed

# A shell script that waits for the end of its input, which comes even if we are killed. It then
# ends ssh and its children, such as the ssh of a ProxyJump, which would not notice on a dead link.
_WATCHER = """
end() {
    set -- "$1" $(cat /proc/"$1"/task/*/children)
    kill "$1"; kill -CONT "$1"; shift
    for child; do end "$child"; done
}
read -r keep || end "$1"
"""
_EXIT_SECONDS = 0.5


class Ssh:
    """`socket` is the far program's input and output, and `errors` is ssh's standard error.

    Unless it `may_prompt`, it has no terminal to do that on.
    """

    def __init__(self, argv: list[str], *, may_prompt: bool) -> None:
        env = dict(os.environ)
        if not may_prompt:
            env["SSH_ASKPASS_REQUIRE"] = "never"  # the ssh of a ProxyJump is not in batch mode
        self.socket, theirs = socket.socketpair()
        # ssh must survive Ctrl-C, so that we can cancel the request. ssh inherits this mask.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                env=env,
                start_new_session=not may_prompt,
            )
        except OSError as error:
            self.socket.close()
            cure = "install OpenSSH's client, or name another in $MUXD_SSH"
            raise SpawnFailed(f"cannot run {quoted(argv[0])} ({error.strerror}): {cure}") from None
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        try:
            self._watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHER, "muxctl", str(self._process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except BaseException:
            self._process.kill()
            raise
        assert self._process.stderr
        self.errors = self._process.stderr.fileno()
        os.set_blocking(self.errors, False)
        self.socket.setblocking(False)

    def status(self) -> int | None:
        """ssh's exit status, once its output has ended. None if it still does not exit."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        return self._process.returncode

    def end(self) -> None:
        process, has_exited = self._process, self._process.poll() is not None
        with suppress(subprocess.TimeoutExpired):  # a fork of ours may hold its input open
            self._watcher.communicate(b"\n" if has_exited else b"", _EXIT_SECONDS)
        self._watcher.kill()
        self._watcher.wait()
        if self.status() is None:
            process.kill()
            process.wait()
        assert process.stderr
        process.stderr.close()
        self.socket.close()
