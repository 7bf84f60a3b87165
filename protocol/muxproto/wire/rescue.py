"""How muxctl reaches a keeper that cannot start a server, and so has nobody to answer for it.

Such a keeper writes the reason on the first line of a file beside the socket, and removes the file
once a server runs. `muxctl upgrade` adds a line with a Python, which the keeper tries next.
"""

import os


def rescue_path(socket: str) -> str:
    return f"{socket}.rescue"


def why_stranded(socket: str, offered_python: bytes | None = None) -> str | None:
    """The keeper's reason, or None if it has a server. Passes on the Python, if one is given."""
    try:
        fd = os.open(rescue_path(socket), os.O_RDWR | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        if os.fstat(fd).st_uid != os.geteuid() or not (content := os.read(fd, 1 << 16)):
            return None
        if offered_python:
            os.write(fd, offered_python + b"\n")
        return content.partition(b"\n")[0].decode(errors="replace")
    finally:
        os.close(fd)
