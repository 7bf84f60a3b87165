"""The picture of one of tmux's lists: its rows, and below them a box with a preview."""

from muxd.formats.drawing import drawn_over
from muxd.input.tree.nodes import TreeRow
from muxd.input.tree.outline import Outline
from muxd.input.tree.previews import BOX_STYLE
from muxd.model.layout import Size
from muxd.screen.line import BLANK, Line, joined, line_of
from muxd.screen.style import BOLD, PLAIN, Style
from muxd.view.boxes import framed
from muxd.view.frame import Picture
from muxd.view.scene import Look

# A box has to be larger than this, both ways.
_SMALLEST_BOX = 4


def picture_of(mode: Outline, size: Size, look: Look) -> Picture:
    cols, rows = size
    height, selected = mode.height, look.style("mode_style")
    keys = [mode.source.key_of(row.node, at)[1] for at, row in enumerate(mode.rows)]
    key_width = max((len(key) + 3 for key in keys if key), default=0)
    name_widths: dict[int, int] = {}
    for row in (row for row in mode.rows if row.node.is_aligned):
        name_widths[row.depth] = max(name_widths.get(row.depth, 0), len(row.node.name))
    lines = []
    for at, row in enumerate(mode.rows[mode.top : mode.top + height], mode.top):
        node = row.node
        style = selected if at == mode.current else PLAIN
        under = BLANK.padded(cols, Style(bg=style.bg))
        style = style._replace(flags=style.flags ^ BOLD) if mode.is_tagged(node) else style
        name = node.name.rjust(name_widths[row.depth] if node.is_aligned else 0)
        start = (keys[at] and f"({keys[at]})").ljust(key_width) + _branch(mode, row) + name
        head = line_of(start + "*" * mode.is_tagged(node) + ": " * bool(node.describe), style)
        line, indent = under.overlaid(0, head).cut(0, cols), len(head.cells)
        if node.describe and indent < cols:
            line = drawn_over(line, node.describe(), style, cols - indent, indent).line
        lines.append(line)
    lines += [BLANK] * (height - len(lines))
    if mode.rows and min(rows - height, cols) > _SMALLEST_BOX:
        lines += _box(mode, (cols, rows - height), look, selected)
    return Picture(lines, (0, mode.current - mode.top), cursor_hidden=True)


def _branch(mode: Outline, row: TreeRow) -> str:
    fold = (
        ""
        if row.is_flat
        else "  "
        if not row.node.children
        else "- "
        if mode.is_open(row.node)
        else "+ "
    )
    if row.parent is None:
        return fold
    above = ("    " if row.parent.is_last else "│   ") * (row.depth - 1)
    return f"{above}{'└' if row.is_last else '├'}─> {fold}"


def _box(mode: Outline, size: Size, look: Look, selected: Style) -> list[Line]:
    cols, rows = size[0] - 4, size[1] - 2
    preview = mode.source.preview(mode.node, (cols, rows), look)
    inside = [line_of(" ").then(line.cut(0, cols)) for line in (preview + [BLANK] * rows)[:rows]]
    top, *rest = framed(Picture(inside), cols + 2, "", BOX_STYLE).lines
    order = mode.order and f" (sort: {mode.order}{', reversed' * mode.is_reversed})"
    title = line_of(f" {mode.node.name}{order}")
    state = line_of("no matches", selected) if mode.has_no_matches else line_of("active")
    whole = joined((title, line_of(" (filter: "), state, line_of(") ")))
    if mode.filter and len(whole.cells) <= cols + 2:
        top = top.overlaid(1, whole)
    elif len(title.cells) <= cols + 2:
        top = top.overlaid(1, title.then(line_of(" ")))
    return [top, *rest]
