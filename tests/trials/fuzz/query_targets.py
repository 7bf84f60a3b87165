"""The target for what a user or an agent types to find something, and for kinds of argument."""

import os
import random
import re
import sys
import warnings
from contextlib import suppress

import grammar
from harness.offline import new_pane
from mcp.server.mcpserver.exceptions import ToolError
from shared import assert_safe_to_print, built_from, cut_up, over_the_wire

from muxctl.mcp.results import excerpt_of
from muxd.base.pattern import Pattern
from muxd.features.help.entries import of_commands
from muxd.features.help.ranking import ranked
from muxd.features.history.searching import _search_pane
from muxd.input.copying.search import Search
from muxd.input.copying.text import Spot, Text
from muxd.screen.steps import at_once
from muxproto.wire.errors import LimitExceeded, MuxError, UsageError

QUERIES = [
    *grammar.PATTERNS,
    *grammar.words(
        (
            "{99}",
            "{999}",
            "{9999999999}",
            "{1,",
            "(?#",
            "(?r)",
            "\\K",
            "\\Z",
            "\\s",
            "[^",
            "\\p{L}",
            "(?P<a>",
        ),
        ("(" * 7, ")+" * 7, "){9 99}", "#)\n", "[[:alpha:]]", "(?V1)", "(?fi)", "(?a)", "(?u)"),
        ("split", "pane", "90m", "1e9", "inf", "nan", "80%", "done", "\0ab\nb a\n", "x" * 13),
        "\0smhdwx,-_%}\r\t",
    ),
]
_ONE_OF_EACH_KIND = list({arg.kind: arg for arg in grammar.ARGUMENTS}.values())
_PALETTE = of_commands()[:20]
# A compiled pattern takes some hundreds of bytes for each copy that it is allowed.
_MOST_BYTES = 100 << 20
# These see past the end of a line, or move the start of a match.
_NOT_BY_LINES = re.compile(r"\\[AZzGK]|\(\?(?![:]|[ix][:)])|\(\*|\+\+|[*?}]\+")


def _read_as_arguments(word):
    for arg in _ONE_OF_EACH_KIND:
        try:
            value = arg.read(word)
        except UsageError as error:
            assert_safe_to_print(error)
        else:
            assert arg.kind.good(over_the_wire(value))


def _search_lines(source, is_text, pane):
    """Each line that has a match is given once, with the match's place in it."""
    pattern = Pattern(source, is_text=is_text)
    assert sys.getsizeof(pattern._compiled) < _MOST_BYTES
    text = pane.screen.text_of_rows(0, pane.screen.history + pane.screen.rows)
    lines = [line.rstrip(" ") for line in text.rstrip().split("\n")]
    spans = pattern.matching_lines(text := "\n".join(lines) + "\n", 1000, patient=True)
    found = [text.count("\n", 0, start) for start, _ in spans]
    assert found == sorted(set(found))
    assert all(start <= end and "\n" not in text[start:end] for start, end in spans)
    if is_text:
        assert found == [at for at, line in enumerate(lines) if source in line]
    elif not _NOT_BY_LINES.search(source):
        assert found == [at for at, line in enumerate(lines) if pattern.search(line)]
    for match in at_once(_search_pane(pane, "main", pattern, 3)):
        assert 0 <= match.span[0] <= match.span[1] <= len(match.text)
        assert not is_text or match.text[slice(*match.span)] == source


def _search_in_copy_mode(needle, pane, rng):
    text = Text(at_once(pane.screen.copy()), " ")
    search = Search(text, needle, rng.choice(("text", "expression", "either")))
    found = at_once(search.next(Spot(0, 0), rng.choice((1, -1))))
    for region in filter(None, (found, *search.touching(text.rows))):
        assert region.start < region.end
        assert region.end.y in text.rows and region.end.x <= text.cols
    at_once(search.count())


def _filter_for_an_agent(source, output):
    def filtered(parts):
        excerpt = excerpt_of(source)
        for part in parts:
            excerpt.add(part)
        return excerpt.text(1, len(output))

    with suppress(ToolError):
        assert filtered([output]) == filtered(cut_up(output))


@built_from(QUERIES)
def queries(data):
    """A query finds what is there, or is refused in one line. The text to search follows a NUL."""
    typed, _, output = data.partition(b"\0")
    _read_as_arguments(word := os.fsdecode(typed))
    query = over_the_wire(word)
    ids = [choice.id for choice in ranked(_PALETTE, query[:30]).choices]
    assert len(ids) == len(set(ids))
    pane = new_pane(0)
    pane.print(output.replace(b"\x1b", b"").replace(b"\n", b"\r\n"))
    with warnings.catch_warnings(action="ignore"):
        for is_text in (True, False) if query else ():
            try:
                _search_lines(query, is_text, pane)
            except MuxError as error:
                assert_safe_to_print(error)
        with suppress(LimitExceeded):
            _search_in_copy_mode(query or "a", pane, random.Random(data))
        _filter_for_an_agent(query, output[:12])  # it has no time limit, so the text is short
