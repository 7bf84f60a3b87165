"""Makes a line for a POSIX shell out of one that holds a program's text.

That text is not escaped in place, where one misjudged quote would turn it into code. It is put in
variables at the start of the line, and a shell never parses what a variable holds. So following the
quotes serves only to keep the text in one word.
"""

import re
from collections.abc import Sequence

from muxd.formats.inert import QUOTING_BACKSLASH, STAND_INS, plain

_TOKEN = re.compile(rf"{STAND_INS.pattern}|\$\(|.", re.DOTALL)
# What comes before the LINE of `sh -c LINE`, for any shell and with any other options.
_OPTIONS = r"(?: +(?:[-+]o +\w+|[-+][\w-]*))"
_BEFORE_A_LINE = re.compile(
    rf"(?<![\w.-])(?!ssh )(?:\w*sh|su|runuser|script)\d*{_OPTIONS}*? +-[a-z]*c[a-z]*{_OPTIONS}* +\Z"
)
_LOOK_BACK = 128
# How a variable is referred to inside each kind of quotes. Anywhere else it needs its own.
_REFERENCES = {'"': "${%s}", "'": "'\"${%s}\"'"}


def shell_line(text: str) -> str:
    names: dict[str, str] = {}
    parts = []
    quotes = _Quotes()
    for token in _TOKEN.findall(text):
        if STAND_INS.match(token):
            value = plain(token.replace(QUOTING_BACKSLASH, ""))
            parts.append(quotes.reference(names.setdefault(value, f"muxd_text{len(names)}")))
        else:
            parts.append(token)
        quotes.follow(token)
    exports = (f"export {name}={_quoted(value)}; " for value, name in names.items())
    return "".join([*exports, *parts])


def is_shell_line(words_before: Sequence[str]) -> bool:
    """Whether the next word of a program's arguments is the LINE of `sh -c LINE`."""
    return bool(_BEFORE_A_LINE.search(" ".join([*words_before[-16:], ""])[-_LOOK_BACK:]))


class _Quotes:
    """Follows the quotes of a shell line, and those of a line in it that is for another shell."""

    def __init__(self) -> None:
        self._open = [""]
        self._escaped = False
        self._recent = ""
        # For the quoted LINE of a `sh -c LINE`, and how many quotes are open around it.
        self._inner: _Quotes | None = None
        self._inner_depth = 0

    def follow(self, token: str) -> None:
        inside = self._open[-1]
        was_escaped = self._escaped
        self._escaped = token == "\\" and not was_escaped and inside != "'"
        openers = ("$(", "`") if inside == '"' else ("$(", "`", "(", "'", '"')
        if not was_escaped and token == {"$(": ")", "(": ")"}.get(inside, inside):
            self._open.pop()
            self._inner = self._inner if len(self._open) >= self._inner_depth else None
        elif not was_escaped and inside != "'" and token in openers:
            self._open.append(token)
            if token in "'\"" and not self._inner and _BEFORE_A_LINE.search(self._recent):
                self._inner = _Quotes()
                self._inner_depth = len(self._open)
        elif (inner := self._inner_here) and not self._escaped:
            inner.follow(token)
        self._recent = (self._recent + token)[-_LOOK_BACK:]

    def reference(self, name: str) -> str:
        """In a line for an inner shell, this is quoted so that the inner shell expands it."""
        if (inner := self._inner_here) is None:
            return _REFERENCES.get(self._open[-1], '"${%s}"') % name
        if self._open[-1] == "'":
            return inner.reference(name).replace("'", "'\\''")
        return re.sub(r'["$\\]', r"\\\g<0>", inner.reference(name))

    @property
    def _inner_here(self) -> "_Quotes | None":
        return self._inner if len(self._open) == self._inner_depth else None


def _quoted(value: str) -> str:
    # The backslash goes outside the quotes too, since fish would act on it inside them.
    return "'" + re.sub(r"['\\]", r"'\\\g<0>'", value.replace("\0", "")) + "'"
