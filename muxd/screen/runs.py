"""Lines as styled runs of text, for a client that draws them itself."""

from collections.abc import Iterable
from typing import Any

from muxd.screen.export import described
from muxd.screen.line import GAP, TAIL, Line
from muxd.screen.style import Style

# Text and its style. If there is a third item, the text is one cluster of so many columns.
Run = tuple[str, dict[str, Any]] | tuple[str, dict[str, Any], int]


def flowing_runs(lines: Iterable[Line]) -> list[Run]:
    """The rows of one line, for text that the client wraps anew. So columns do not matter."""
    joined: list[tuple[str, Style]] = []
    for line in lines:
        for start, end, style in line.spans():
            before = joined.pop()[0] if joined and joined[-1][1] == style else ""
            joined.append((before + line.text(start, end), style))
    while joined and joined[-1][0].isspace():
        joined.pop()
    if joined:
        joined[-1] = joined[-1][0].rstrip(" "), joined[-1][1]
    return [(text, described(style)) for text, style in joined]


def grid_runs(line: Line) -> list[Run]:
    """Each character of a run with no third item is one code point, and takes one column."""
    cells = line.cells.replace(GAP, " ")
    if TAIL not in cells and not line.combining:
        return [(cells[start:end], described(style)) for start, end, style in line.spans()]
    joined = dict(line.combining)
    runs: list[Run] = []
    for start, end, style in line.spans():
        look, plain_from = described(style), start
        for x in range(start, end):
            columns = 2 if cells[x + 1 : x + 2] == TAIL else 1
            if columns == 2 or x in joined:
                runs += [(cells[plain_from:x], look)] * (plain_from < x)
                runs.append((cells[x] + joined.get(x, ""), look, columns))
                plain_from = x + columns
        runs += [(rest, look)] if (rest := cells[plain_from:end].replace(TAIL, "")) else []
    return runs
