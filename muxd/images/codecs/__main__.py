"""Answers the server's requests, which come over a socket that is standard input."""

import os
import resource
import socket
import time
from contextlib import suppress
from typing import Any

from muxd.base.channel import Channel, Note
from muxd.base.image_file import BadImage, ImageFile
from muxd.base.records import decode
from muxd.images.codecs.decoding import size_of
from muxd.images.codecs.drawing import drawn
from muxd.images.worker import Drawing

# Room for several copies of the largest image that is allowed.
_MOST_MEMORY = 2 << 30
_IDLE_SECONDS = 30
# Typing matters more than a picture.
_NICENESS = 5


def _answer(request: Note) -> dict[str, Any]:
    first, *others = [ImageFile(fd) for fd in request["fds"]]
    if request["op"] == "measure":
        return {"size": size_of(first)}
    data, is_opaque = drawn(decode(Drawing, request["drawing"]), others)
    first.append(data)
    first.flush()
    return {"is_opaque": is_opaque}


def main() -> None:
    os.nice(_NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit is in force already
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    channel = Channel(socket.socket(fileno=0))
    with suppress(EOFError, TimeoutError):
        while request := channel.next_note(time.monotonic() + _IDLE_SECONDS):
            try:
                channel.send("done", **_answer(request))
            except BadImage as error:
                channel.send("refused", reason=str(error))
            except Exception as error:  # Pillow raises many kinds, and may quote the data
                channel.send("refused", reason=f"it cannot be decoded ({type(error).__name__})")


main()
