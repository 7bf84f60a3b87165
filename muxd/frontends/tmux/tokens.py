"""Cuts text in tmux's config language into tokens, filling in variables, escapes and `~`."""

import pwd
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple

from muxproto.wire.errors import UsageError

WORD = "word"
ASSIGNMENT = "assignment"
END = "end"
_DIRECTIVES = ("%if", "%elif", "%else", "%endif", "%hidden")
_MOST_FILLED_IN = 1 << 20
_ESCAPES = dict(zip("abefsvrnt", "\a\b\x1b\f \v\r\n\t", strict=True))
_BLANKS = re.compile(r"[ \t]*")
_BACKSLASHES_AND_NEWLINE = re.compile(r"(\\+)(\n?)")
_PUNCTUATION = re.compile(r";;|[;{}\n]")
_UP_TO_A_BLANK = re.compile(r"[^ \t\n]*")
_COMMENT = re.compile(r"[^\n]*")
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")
_VARIABLE = re.compile(r"\$(?:\{([A-Za-z0-9_]*)(\}?)|([A-Za-z_][A-Za-z0-9_]*))?")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.?)", re.DOTALL)
_USER = re.compile(r"~([^/ \t\n\"']*)")
_FORMAT_PART = re.compile(r"#.|[}\n]")
# Inside quotes, a line loses its indentation, and is dropped if it is a comment.
_LINE_START = re.compile(r"\n[ \t]*(?:#(?![,#{}:])[^\n]*)?")
_PLAIN_TEXT = {
    "": re.compile(r"[^ \t\n;}\\$'\"]+"),
    '"': re.compile(r'[^\n\\$"]+'),
    "'": re.compile(r"[^\n']+"),
}


class ScriptToken(NamedTuple):
    """Punctuation and directives are their own `kind`."""

    kind: str
    text: str = ""


class Tokens:
    """Reads one token at a time, since an assignment changes what the later ones mean."""

    def __init__(self, text: str, variable: Callable[[str], str]) -> None:
        self._variable = variable
        self._at = 0
        self._filled_in = 0
        # Where a line was joined to the next, so that lines can still be counted.
        self._joins: list[int] = []
        self._text = _BACKSLASHES_AND_NEWLINE.sub(self._joined, text.replace("\r\n", "\n"))
        self._newlines = [found.start() for found in re.finditer("\n", self._text)]
        self._start = 0
        self._after_directive = False

    @property
    def line(self) -> int:
        """The line on which the last token starts."""
        return 1 + bisect_left(self._newlines, self._start) + bisect_right(self._joins, self._start)

    def take(self) -> ScriptToken:
        """Raises UsageError."""
        may_be_format = self._after_directive
        self._after_directive = False
        self._match(_BLANKS)
        self._start = self._at
        if self._ahead("#{") and may_be_format:
            return ScriptToken(WORD, self._format())
        if self._ahead("#"):
            self._match(_COMMENT)
        if self._at == len(self._text):
            return ScriptToken(END)
        if found := self._match(_PUNCTUATION):
            return ScriptToken(found[0])
        if self._ahead("%") and (found := self._match(_UP_TO_A_BLANK)):
            if found[0] in _DIRECTIVES:
                self._after_directive = True
                return ScriptToken(found[0])
            if found[0].strip("%0123456789"):
                raise UsageError("syntax error")
            return ScriptToken(WORD, found[0])
        word = self._word()
        return ScriptToken(ASSIGNMENT if _ASSIGNMENT.match(word) else WORD, word)

    def _joined(self, found: re.Match[str]) -> str:
        if not (found[2] and len(found[1]) % 2):
            return found[0]
        self._joins.append(found.end() - 2 * (len(self._joins) + 1))
        return found[1][:-1]

    def _ahead(self, text: str | tuple[str, ...]) -> bool:
        return self._text.startswith(text, self._at)

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _format(self) -> str:
        depth = 0
        for found in _FORMAT_PART.finditer(self._text, self._at):
            depth += (found[0] == "#{") - (found[0] == "}")
            if found[0] == "\n":
                break
            if not depth:
                self._at = found.end()
                return self._text[self._start : self._at]
        raise UsageError("syntax error")

    def _word(self) -> str:
        parts: list[str] = []
        # A tilde counts only as the first thing in a word, or inside or after its quotes.
        quote, last_quote = "", None
        while self._at < len(self._text) and (
            quote or not self._ahead((" ", "\t", "\n", ";", "}"))
        ):
            if self._ahead(quote or ("'", '"')):
                quote = "" if quote else self._text[self._at]
                self._at += 1
            elif self._match(_LINE_START):
                parts.append("\n")
            else:
                parts.append(self._part(quote, may_be_home=quote != last_quote))
                last_quote = quote
        # Octal escapes are bytes, and several may make one character.
        word = "".join(parts).encode(errors="surrogateescape").decode(errors="surrogateescape")
        return word.partition("\0")[0]

    def _part(self, quote: str, may_be_home: bool) -> str:
        if quote != "'":
            if may_be_home and (found := self._match(_USER)):
                return self._home(found[1])
            if found := self._match(_ESCAPE):
                return _escaped(found[1])
            if found := self._match(_VARIABLE):
                if found[2] == "":
                    raise UsageError("invalid environment variable")
                value = "$" if found[0] == "$" else self._variable(found[1] or found[3] or "")
                self._filled_in += len(value)
                if self._filled_in > _MOST_FILLED_IN:
                    raise UsageError(
                        f"variables give too much text: at most {_MOST_FILLED_IN >> 20} MiB"
                    )
                return value
        found = self._match(_PLAIN_TEXT[quote])
        assert found
        return found[0]

    def _home(self, user: str) -> str:
        try:
            return pwd.getpwnam(user).pw_dir if user else self._variable("HOME")
        except (KeyError, ValueError):
            raise UsageError("syntax error") from None


def _escaped(code: str) -> str:
    if len(code) == 3:
        return bytes([int(code, 8)]).decode(errors="surrogateescape")
    if len(code) > 1 and (point := int(code[1:], 16)) < 0x110000 and point >> 11 != 0x1B:
        return chr(point)
    if code.startswith(("u", "U")):
        raise UsageError(f"invalid \\{code[0]} argument")
    if code in "01234567":
        raise UsageError("invalid octal escape" if code else "syntax error")
    return _ESCAPES.get(code, code)
