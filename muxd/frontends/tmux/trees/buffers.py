"""The list of buffers."""

import shlex
import sys

from muxd.formats.escaping import visible
from muxd.frontends.tmux.trees.source import TAGGING, Expander, FormattedSource, passes, running
from muxd.input.actions import typed
from muxd.input.tree.nodes import TreeNode
from muxd.input.tree.outline import Outline
from muxd.model.layout import Size
from muxd.screen.line import Line, line_of
from muxd.view.scene import Look
from muxproto.commands.table.formats import BUFFER_ROW

# Writes the buffer $1 to a private file, runs the editor $2 on it, and reads it back.
# $3 is this Python, since muxctl may not be on the PATH.
_EDITING = """\
f=$(mktemp) && "$3" -m muxctl buffer "$1" >"$f" && eval "$2" '"$f"' &&
    "$3" -m muxctl buffer --load "$1" <"$f"
rm -f "$f"
"""


class BufferList(FormattedSource):
    """Each node's thing is a `Buffer`."""

    name = "buffer-mode"
    orders = ("time", "name", "size")
    menu = (
        *(("Paste", "p"), ("Paste Tagged", "P"), *TAGGING),
        *(("Delete", "d"), ("Delete Tagged", "D"), None, ("Cancel", "q")),
    )
    format = BUFFER_ROW
    template = "paste-buffer -p -b '%%'"

    def revision(self) -> object:
        return [(each.name, each.serial) for each in self.registry.buffers]

    def nodes(self, order: str, is_reversed: bool, filter: str) -> list[TreeNode]:
        buffers = list(self.registry.buffers)
        if order != "time":
            buffers.sort(key=lambda each: (-len(each.data) if order == "size" else 0, each.name))
        pairs = ((each, self.expander_for(None, each.variables)) for each in buffers)
        nodes = [
            TreeNode(each.name, each.name, self.description(expand), each)
            for each, expand in pairs
            if passes(filter, expand)
        ]
        return nodes[::-1] if is_reversed else nodes

    def expander(self, node: TreeNode) -> Expander:
        return self.expander_for(None, node.thing.variables)

    def searched(self, node: TreeNode) -> str:
        return f"{node.name}\n{node.thing.data.decode(errors='replace')}"

    def preview(self, node: TreeNode, size: Size, look: Look) -> list[Line]:
        cols, rows = size
        lines = node.thing.data.split(b"\n", rows)[:rows]
        return [line_of(visible(line[: 4 * cols].decode(errors="replace"))) for line in lines]

    def press(self, key: str, mode: Outline) -> None:
        nodes = mode.tagged if key in ("P", "D") else [mode.node]
        if key in ("p", "P", "Enter"):
            mode.done = True
            mode.actions += running(self.template, (node.name for node in nodes))
        elif key in ("d", "D"):
            for node in nodes:
                self.registry.buffers.remove(node.thing)
            mode.done = self.registry.buffers.newest() is None
        elif key == "e":
            editor = self.registry.option("editor")
            words = ["sh", "-c", _EDITING, "sh", mode.node.name, editor, sys.executable]
            mode.actions.append(
                typed(shlex.join(["popup", "--size=90%x90%", "--all-keys", "--", *words]))
            )
