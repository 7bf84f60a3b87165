"""Makes a line for a POSIX shell out of one that holds a program's text.

That text is not escaped in place, where one misjudged quote would turn it into code. It is put in
variables at the start of the line, and a shell never parses what a variable holds. So following the
quotes serves only to keep the text in one word.
"""

import re
from collections.abc import Sequence

from muxd.formats.inert import QUOTING_BACKSLASH, STAND_INS, plain

_TOKEN = re.compile(rf"{STAND_INS.pattern}|\$\(|.", re.DOTALL)
_SHELL = re.compile(r"(?:.*/)?(?:ba|da|z|k|mk|a|fi)?sh")
_LINE_FOLLOWS = re.compile(r"-[a-zA-Z]*c[a-zA-Z]*")
# How a variable is referred to inside each kind of quotes. Anywhere else it needs its own.
_REFERENCES = {'"': "${%s}", "'": "'\"${%s}\"'"}


def shell_line(text: str) -> str:
    names: dict[str, str] = {}
    parts, still_open, escaped = [], [""], False
    for token in _TOKEN.findall(text):
        if STAND_INS.match(token):
            value = plain(token.replace(QUOTING_BACKSLASH, ""))
            name = names.setdefault(value, f"muxd_text{len(names)}")
            token = _REFERENCES.get(still_open[-1], '"${%s}"') % name
        elif not escaped:
            _follow(token, still_open)
        escaped = token == "\\" and not escaped and still_open[-1] != "'"
        parts.append(token)
    return "".join([*(f"{name}={_quoted(value)}; " for value, name in names.items()), *parts])


def is_shell_line(words_before: Sequence[str]) -> bool:
    """Whether the next word of a program's arguments is the LINE of `sh -c LINE`."""
    if not (words_before and _LINE_FOLLOWS.fullmatch(words_before[-1])):
        return False
    return any(map(_SHELL.fullmatch, words_before))


def _follow(token: str, still_open: list[str]) -> None:
    inside = still_open[-1]
    if token == {"$(": ")", "(": ")"}.get(inside, inside):
        still_open.pop()
    elif inside != "'" and token in (("$(", "`") if inside == '"' else ("$(", "`", "(", "'", '"')):
        still_open.append(token)


def _quoted(value: str) -> str:
    # The backslash goes outside the quotes too, since fish would act on it inside them.
    return "'" + re.sub(r"['\\]", r"'\\\g<0>'", value.replace("\0", "")) + "'"
