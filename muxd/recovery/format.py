"""The version of the saved state, and the form of the entries that are too large for a note."""

import os
import zlib
from typing import Any, BinaryIO

import msgpack

from muxd.base.channel import Note
from muxd.base.records import BadState
from muxd.base.system import memory_file
from muxd.process.keeper_link import KeeperLink

# Raise this when an older server would misread an entry.
STATE_VERSION = 5
_CHECKSUM_BYTES = 4


def write_file(data: Any) -> BinaryIO:
    """A memory file: a CRC-32, then msgpack. Any thread may do this."""
    body = msgpack.packb(data, unicode_errors="replace")
    file = os.fdopen(memory_file("muxd-state"), "wb")
    file.writelines([zlib.crc32(body).to_bytes(_CHECKSUM_BYTES), body])
    file.flush()
    return file


def put_file(keeper: KeeperLink, key: str, file: BinaryIO) -> None:
    """Closes the file. The entry's data is random, to tell one file from the next."""
    with file:
        keeper.put(key, os.urandom(8), [file.fileno()])


def read_file(entry: Note) -> Any:
    (fd,) = entry["fds"]
    content = memoryview(os.pread(fd, os.fstat(fd).st_size, 0))
    if zlib.crc32(content[_CHECKSUM_BYTES:]).to_bytes(_CHECKSUM_BYTES) != content[:_CHECKSUM_BYTES]:
        raise BadState("its checksum is wrong")
    return msgpack.unpackb(content[_CHECKSUM_BYTES:])


def change_key(section: str, name: str | bytes) -> str:
    return f"change/{section} {name!a}"
