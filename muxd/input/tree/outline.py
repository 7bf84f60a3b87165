"""Which of a list's items show and which is selected, and what it asks of whoever supplies them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from muxd.input.actions import Action, Show
from muxd.input.dialogs import PaneMode
from muxd.input.prompt import Prompt, PromptContext, Question
from muxd.input.tree.nodes import TreeNode, TreeRow, paths
from muxd.model.layout import Size
from muxd.screen.line import Line
from muxd.view.scene import Look

PREVIEWS = ("normal", "off", "big")
_LEAST_ROWS_WITH_PREVIEW = 10


class Source:
    """The base of what one kind of list shows and does. `name` is tmux's for that mode.

    `menu` has a label and a key for each item of the right button's menu, and None for a rule.
    """

    name = ""
    orders: tuple[str, ...] = ()
    menu: Sequence[tuple[str, str] | None] = ()

    def revision(self) -> object:
        """Changes whenever the nodes may have."""
        raise NotImplementedError

    def nodes(self, order: str, is_reversed: bool, filter: str) -> list[TreeNode]:
        raise NotImplementedError

    def key_of(self, node: TreeNode, line: int) -> tuple[str, str]:
        """The key that picks it, if any, and how that is written."""
        raise NotImplementedError

    def searched(self, node: TreeNode) -> str:
        return node.name

    def previewed(self, node: TreeNode) -> list[str]:
        return []

    def preview(self, node: TreeNode, size: Size, look: Look) -> list[Line]:
        return []

    def press(self, key: str, mode: "Outline") -> None:
        """Take a key that means nothing in every list."""

    def click_preview(self, x: int, mode: "Outline") -> None:
        pass


class Outline(PaneMode):
    """A source's nodes, some of them folded. `filter` is a format, `preview` one of `PREVIEWS`."""

    def __init__(self, source: Source, size: Size) -> None:
        super().__init__()
        self.name = source.name
        self.source = source
        self.order = next(iter(source.orders), "")
        self.is_reversed = self.has_no_matches = False
        self.filter = self._needle = ""
        self.preview = "normal"
        self.rows: list[TreeRow] = []
        self.current = self.top = 0
        self._size = size
        self._nodes: list[TreeNode] = []
        self._built_for: object = None
        self._open: dict[str, bool] = {}
        self._tagged: dict[str, bool] = {}
        # The key whose question is open, so that a new server can ask it again.
        self._pressed = self._asking = ""

    @property
    def node(self) -> TreeNode:
        return self.rows[self.current].node if self.rows else TreeNode("", "", None)

    @property
    def tagged(self) -> list[TreeNode]:
        return [row.node for row in self.rows if row.node.id in self._tagged]

    @property
    def height(self) -> int:
        """How many of the pane's rows are the list's, and not the preview's."""
        rows, count = self._size[1], len(self.rows)
        height = rows
        if self.preview == "big":
            height = max(min(rows // 4, count), 2)
        elif self.preview == "normal":
            height = rows // 3 * 2 if rows // 3 * 2 <= count else rows // 2
            height = rows if height < _LEAST_ROWS_WITH_PREVIEW else height
        return height if rows - height >= 2 else rows

    def is_open(self, node: TreeNode) -> bool:
        return self._open.get(node.id, node.starts_open)

    def is_tagged(self, node: TreeNode) -> bool:
        return node.id in self._tagged

    def update(self) -> None:
        wanted = (self.source.revision(), self.order, self.is_reversed, self.filter)
        if wanted != self._built_for:
            self._built_for = wanted
            nodes = partial(self.source.nodes, self.order, self.is_reversed)
            self._nodes = nodes(self.filter)
            self.has_no_matches = not self._nodes
            self._nodes = self._nodes or nodes("")
            self._list_rows(self.node.id)

    def select(self, id: str, unfolds: bool = False) -> bool:
        """Returns whether it is there."""
        path = next((path for path in paths(self._nodes) if path[-1].id == id), None)
        if path and unfolds:
            self._open |= {node.id: True for node in path[:-1]}
        self._list_rows(id)
        return self.node.id == id

    def ask(
        self,
        question: Question,
        answered: Callable[[str], list[Action] | None],
        takes: str = "line",
        purpose: str = "command",
    ) -> None:
        def prompt_for(context: PromptContext) -> Prompt:
            prompt = Prompt(
                context, [question], lambda texts: answered(texts[0]) or [], takes, purpose
            )
            prompt.on_close = partial(setattr, self, "_asking", "")
            return prompt

        self._asking = self._pressed
        self.actions.append(Show(prompt_for))

    def _list_rows(self, selected: str) -> None:
        """If the selected node has gone, the one that is now in its place is selected."""
        height = self.height
        self.rows = list(self._rows_of(self._nodes, None))
        ids = [row.node.id for row in self.rows]
        self.current = (
            ids.index(selected) if selected in ids else max(min(self.current, len(ids) - 1), 0)
        )
        self.top = max(self.current - height + 1, 0)

    def _rows_of(self, nodes: Sequence[TreeNode], parent: TreeRow | None) -> Iterator[TreeRow]:
        is_flat = not any(node.children for node in nodes)
        for node in nodes:
            yield (
                row := TreeRow(
                    node, parent.depth + 1 if parent else 0, parent, node is nodes[-1], is_flat
                )
            )
            if self.is_open(node):
                yield from self._rows_of(node.children, row)

    def _keep_in_view(self) -> None:
        self.top = min(max(self.top, self.current - self.height + 1), self.current)
