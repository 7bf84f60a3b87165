"""Reads TOML as people save it."""

import re
import tomllib
from typing import Any

from muxproto.wire.errors import LimitExceeded, MuxError

_MOST_KEY_PARTS = 64
# tomllib takes time and memory by the square of the number of parts in a dotted key.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n]|(?!))*+"|'[^'\n]*+')[ \t]*+\."""
_LONG_KEY = rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}){{{_MOST_KEY_PARTS}}}"


def parse(content: bytes) -> dict[str, Any]:
    try:
        text = content.decode("utf-8-sig")
        if not re.search(_LONG_KEY, text):
            return tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MuxError(f"line {line} is not UTF-8: save the file as UTF-8") from None
    except ValueError as error:
        raise MuxError(
            f'not valid TOML: {error}. Write name = "value", with quotes around text'
        ) from None
    except RecursionError:
        pass
    raise LimitExceeded("its lists or tables are nested too deeply")
