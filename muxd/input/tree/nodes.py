"""What a list is made of."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple


class TreeNode(NamedTuple):
    """One item. `id` tells it from the others while they come and go, and `thing` is its source's.

    `describe` gives the text after its name, which may have styles. A name that `is_aligned` ends
    in the same column as the others at its depth.
    """

    id: str
    name: str
    describe: Callable[[], str] | None
    thing: Any = None
    children: "Sequence[TreeNode]" = ()
    starts_open: bool = False
    is_aligned: bool = False


class TreeRow(NamedTuple):
    """A node that shows. It `is_flat` if neither it nor any of its siblings has children."""

    node: TreeNode
    depth: int
    parent: "TreeRow | None"
    is_last: bool
    is_flat: bool


def paths(
    nodes: Sequence[TreeNode], above: tuple[TreeNode, ...] = ()
) -> Iterator[tuple[TreeNode, ...]]:
    """From the top down to each node, in the order in which they would show."""
    for node in nodes:
        yield (path := (*above, node))
        yield from paths(node.children, path)
