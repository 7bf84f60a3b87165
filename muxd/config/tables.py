"""Reads TOML as people save it, for the config and for workspace files, and places each mistake."""

import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from muxd.config import values
from muxd.settings import Environment
from muxproto.errors import LimitExceeded, MuxError
from muxproto.text import printable, quoted

_MOST_KEY_PARTS = 64
# tomllib takes time and memory by the square of the number of parts in a dotted key.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+\."""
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


@contextmanager
def within(place: str) -> Iterator[None]:
    """Says where a mistake is. Nested, these spell out the file, the table and the key."""
    try:
        yield
    except MuxError as error:
        raise MuxError(printable(f"{place}: {error}")) from None


def read_table(
    table: object,
    name_of: Callable[[str], str],
    reader_of: Callable[[str], Callable[[object], Any]],
) -> dict[str, Any]:
    """The table's values, read, under their canonical names."""
    if not isinstance(table, dict):
        raise MuxError("this is a table: put its name in [brackets], with its entries below")
    spellings: dict[str, str] = {}
    entries = {}
    for written, value in table.items():
        name = name_of(written)
        if spellings.setdefault(name, written) != written:
            raise MuxError(
                f"{quoted(spellings[name])} and {quoted(written)} are the same: keep one"
            )
        with within(written):
            entries[name] = reader_of(name)(value)
    return entries


def environment(table: object) -> Environment:
    def read(value: object) -> bytes | None:
        return None if value is False else values.own_value(value).encode()

    entries = read_table(table, values.variable_name, lambda _: read)
    return {name.encode(): value for name, value in entries.items()}
