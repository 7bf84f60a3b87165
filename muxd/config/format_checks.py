"""Finds the mistakes in a format that would otherwise only show as a gap in the status line."""

import re

from muxd.formats.drawing import MARKUP
from muxd.formats.parser import Expression, Format, names_in, parse
from muxd.formats.styles import check_style
from muxd.view.variables import VARIABLES
from muxproto.commands.options import SPELLINGS
from muxproto.text import nearest, quoted
from muxproto.wire.errors import UsageError

# These exist only for one command, hook, click or row of a list.
_OCCASIONAL = ("hook", "mouse_", "buffer_", "line", "loop_", "command", "current_file")
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


def check_format(text: str, styled: bool = True) -> None:
    """Raises MuxError. A name that is like none of muxd's may be in the environment, and passes."""
    tree = parse(text)
    for name in names_in(tree):
        if ":" in name and not name.startswith("@"):
            raise UsageError(f"unknown modifier in {quoted(name)}: see the list of modifiers")
        known = name in VARIABLES or name in SPELLINGS or name.startswith(_OCCASIONAL)
        if known or not _NAME.fullmatch(name):
            continue
        if meant := nearest(name, [*VARIABLES, *SPELLINGS]):
            raise UsageError(f"unknown variable {quoted(name)}: did you mean {quoted(meant)}?")
    if styled:
        _check_styles(tree)


def _check_styles(format: Format) -> None:
    """A style with a variable in it cannot be checked yet. NUL stands for the variable."""
    text = "".join(node if isinstance(node, str) else "\0" for node in format)
    for found in MARKUP.finditer(text):
        check_style("" if "\0" in found[0] else found[1] or "")
    if unclosed := re.search(r"#\[[^\0]*\Z", MARKUP.sub("", text)):
        raise UsageError(
            f"{quoted(unclosed[0])} has no closing ]: in a #{{?…}}, write #, for a comma"
        )
    for node in format:
        if isinstance(node, Expression) and node.operator and node.operator.name in "?SWPL":
            for operand in node.operands:
                _check_styles(operand)
