"""Has a running server parse a short command and format its answer, so that muxctl need not load.

The launcher sends a hello with its words and the facts of its process. A server that takes the
command up says so in its welcome, answers as for any request, and adds a `printed` message. In
every other case (no server, an older one, a long command, an error) the full client takes over the
socket with all that has arrived on it, so that nothing runs twice. An `attach` is taken up too, so
that the server paints while the full client loads.

Each import would cost a fiftieth of Python's own start, and `os` a tenth. So this module uses only
what is built in, and the rest of muxd takes from it the few functions that both need.
"""

import _socket
import posix
import sys
import time

from muxproto import FEATURES, PROTOCOL, STANDARD_INPUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# After this long the command is not a short one, and the full client's start no longer matters.
_PATIENCE_SECONDS = 0.1
# As msgpack writes them: `requests: 1` in a welcome, and all of a `printed` up to its `data`.
_TAKEN_UP = b"\xa8requests\x01"
_PRINTED = b"\x82\xa4type\xa7printed\xa4data"
# Under malloc's threshold for mmap, which would cost three system calls a message.
RECEIVE_SIZE = 120 << 10
INTERRUPTED = 128 + 2
BROKEN_PIPE = 128 + 13


class Launched:
    """A connection that has sent its hello, and what has arrived on it."""

    def __init__(self) -> None:
        self.socket = _socket.socket(_socket.AF_UNIX)
        self.arrived = b""
        # The terminal's size, as the hello gave it.
        self.size = (0, 0)
        self._next_frame = 0

    def receive_frame(self, deadline: float) -> bytes:
        while True:
            start = self._next_frame + 4
            end = start + int.from_bytes(self.arrived[start - 4 : start])
            if end <= len(self.arrived):
                self._next_frame = end
                return self.arrived[start:end]
            self.socket.settimeout(max(deadline - time.monotonic(), 0))
            if not (data := self.socket.recv(RECEIVE_SIZE)):
                raise ConnectionError
            self.arrived += data


def launch(program: str) -> Launched | None:
    """Exits if the server has printed the answer. `program` is "muxctl" or "tmux"."""
    launched = None
    try:
        if launched := _say_hello(program, sys.argv[1:]):
            _await_printed(launched)
    except KeyboardInterrupt:
        posix._exit(INTERRUPTED)
    except OSError:
        pass  # the full client meets the same trouble, and explains it
    import gc

    # The full client's imports make no garbage, so looking for it as often would only cost time.
    gc.set_threshold(50_000)
    return launched


def _socket_and_command(program: str, words: list[str]) -> tuple[str, list[str]]:
    """For the usual ways of naming a socket. With any other, the path is empty."""
    env = posix.environ
    flag, rest = "".join(words[:1])[:2], words[1:]
    is_named = flag == "-S" or (flag, program) == ("-L", "tmux")
    value = (words[0][2:] or (rest.pop(0) if rest else "")) if is_named else ""
    if flag == "-S":
        return value, rest
    if not is_named and (path := env.get(b"MUXD_SOCKET")):
        return path.decode(sys.getfilesystemencoding(), "surrogateescape"), words
    from muxproto.default_socket import default_socket, tmux_directory

    if is_named:
        return f"{tmux_directory()}/{value}", rest
    follows_tmux = program == "tmux" and (b"TMUX" in env or b"TMUX_TMPDIR" in env)
    return "" if follows_tmux else default_socket(), words


def _say_hello(program: str, words: list[str]) -> Launched | None:
    path, words = _socket_and_command(program, words)
    if program == "muxctl" and not sys.argv[1:]:
        words = ["attach"]
    if not words or words[0].startswith("-"):
        return None
    # A socket with no lock file may lead to another machine, which must not see our environment.
    if not (path and posix.access(f"{path}.lock", posix.F_OK)):
        return None
    encoding = sys.getfilesystemencoding()
    caller = (facts_for_tmux if program == "tmux" else process_facts)(posix.environ)
    hello = {
        "type": "hello",
        "version": PROTOCOL,
        "features": [*FEATURES, STANDARD_INPUT],
        "program": program,
        "words": [word.encode(encoding, "surrogateescape") for word in words],
        "caller": caller,
        "in_foreground": is_in_foreground(),
    }
    body = _packed(hello)
    launched = Launched()
    launched.size = caller.get("cols", 0), caller.get("rows", 0)
    launched.socket.settimeout(_PATIENCE_SECONDS)
    launched.socket.connect(path)
    if peer_uid(launched.socket) != posix.geteuid():
        return None
    launched.socket.sendall(len(body).to_bytes(4) + body)
    return launched


def is_in_foreground() -> bool:
    """Whether standard input is a terminal that this process could take over at once."""
    try:
        return posix.tcgetpgrp(0) == posix.getpgrp()
    except OSError:
        return False


def _await_printed(launched: Launched) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    if _TAKEN_UP not in launched.receive_frame(deadline):
        return
    while not (frame := launched.receive_frame(deadline)).startswith(_PRINTED):
        pass
    # msgpack's three kinds of bytes, from 0xC4 on, have lengths of one, two and four bytes.
    data = frame[len(_PRINTED) + 1 + (1 << frame[len(_PRINTED)] - 0xC4) :]
    if not data:
        return
    status = data[0]
    at = 1
    try:
        while at < len(data):
            fd, start = data[at], at + 5
            at = start + int.from_bytes(data[at + 1 : start])
            write(data[start:at], fd)
    except BrokenPipeError:
        status = BROKEN_PIPE
    except OSError as error:  # part may have been printed, so the full client must not try again
        status = 1
        if fd == 1:
            write(f"muxctl: {error.strerror}\n".encode(), 2)
    posix._exit(status)


def _packed(value: object) -> bytes:
    """As msgpack, in the longest forms, since those need no choosing."""
    if isinstance(value, bytes):
        return b"\xc6" + len(value).to_bytes(4) + value
    if isinstance(value, str):
        return b"\xdb" + _packed(value.encode(errors="replace"))[1:]
    if isinstance(value, dict):
        pairs = [_packed(key) + _packed(item) for key, item in value.items()]
        return b"\xdf" + len(value).to_bytes(4) + b"".join(pairs)
    if isinstance(value, list):
        return b"\xdd" + len(value).to_bytes(4) + b"".join(map(_packed, value))
    if isinstance(value, bool):
        return b"\xc3" if value else b"\xc2"
    assert isinstance(value, int)
    return b"\xce" + value.to_bytes(4)


def write(data: bytes, fd: int = 1) -> None:
    """Any process that shares a standard stream can make it non-blocking for all."""
    while data:
        try:
            data = data[posix.write(fd, data) :]
        except BlockingIOError:
            import select

            select.select([], [fd], [])


def _peer_credentials(connection: _socket.socket) -> bytes:
    if sys.platform == "linux":
        return connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)  # a struct ucred
    return connection.getsockopt(0, 1, 76)  # SOL_LOCAL, LOCAL_PEERCRED: a struct xucred


def peer_uid(connection: _socket.socket) -> int:
    """The user at the other end of a connected Unix socket."""
    return int.from_bytes(_peer_credentials(connection)[4:8], sys.byteorder)


def peer_pid(connection: _socket.socket) -> int:
    """The process at the other end of a connected Unix socket. Only Linux's credentials have it."""
    return int.from_bytes(_peer_credentials(connection)[:4], sys.byteorder)


def process_facts(env: "Mapping[bytes, bytes]") -> "dict[str, Any]":
    """The fields of a `Caller`, for a command that may start a program which inherits them."""
    posix.umask(umask := posix.umask(0o077))
    inherited = {"cwd": _directory(env), "umask": umask, "env": users_environment(env)}
    return inherited | {"host": posix.uname().nodename, "pid": posix.getpid()} | terminal_facts()


def facts_for_tmux(env: "Mapping[bytes, bytes]") -> "dict[str, Any]":
    """tmux attaches only a terminal that is its standard input."""
    facts = process_facts(env)
    if not posix.isatty(0):
        facts.pop("terminal_id", None)
    return facts


def terminal_facts() -> "dict[str, Any]":
    if (fd := next((fd for fd in (0, 1, 2) if posix.isatty(fd)), None)) is None:
        return {}
    from muxproto.window_size import cell_of

    cols, rows = posix.get_terminal_size(fd)
    facts = {"cols": cols, "rows": rows, "terminal_id": terminal_id(posix.fstat(fd))}
    facts["cell_width"], facts["cell_height"] = cell_of(fd) or (0, 0)
    try:
        return facts | {"terminal": posix.ttyname(fd)}
    except OSError:
        return facts  # it belongs to another mount namespace


def terminal_id(device: posix.stat_result) -> str:
    """Names one terminal among all machines, since a socket may be forwarded."""
    return f"{posix.uname().nodename}:{device.st_dev}:{device.st_rdev}"


def users_environment(given: "Mapping[bytes, bytes]") -> dict[bytes, bytes]:
    """Without the LC_CTYPE that Python adds when no locale is set."""
    env = dict(given)
    if env.get(b"LC_CTYPE") in (b"C.UTF-8", b"C.utf8", b"UTF-8"):
        try:
            with open("/proc/self/environ", "rb") as file:
                original = file.read().split(b"\0")
        except OSError:
            return env  # macOS, where a locale is always set
        del env[b"LC_CTYPE"]
        env.update(item.partition(b"=")[::2] for item in original if item.startswith(b"LC_CTYPE="))
    return env


def _directory(env: "Mapping[bytes, bytes]") -> bytes:
    """As the shell spells it, through symlinks, if that is still right."""
    spelled = env.get(b"PWD", b"")
    try:
        if spelled.startswith(b"/") and posix.access(spelled, posix.F_OK):
            there, here = posix.stat(spelled), posix.stat(".")
            if (there.st_dev, there.st_ino) == (here.st_dev, here.st_ino):
                return spelled
        return posix.getcwdb()
    except OSError:
        return b""
