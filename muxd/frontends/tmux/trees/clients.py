"""The list of clients."""

from muxd.frontends.tmux.trees.source import TAGGING, Expander, FormattedSource, passes, running
from muxd.input.tree import previews
from muxd.input.tree.nodes import TreeNode
from muxd.input.tree.outline import Outline
from muxd.model.layout import Size
from muxd.model.objects import Client
from muxd.model.targets import Target
from muxd.screen.line import BLANK, Line, line_of
from muxd.view.scene import Look
from muxproto.commands.table.formats import CLIENT_ROW

# A capital does the same to the tagged clients.
_COMMANDS = {"d": "detach-client", "x": "detach-client -P", "z": "suspend-client"}


class ClientList(FormattedSource):
    """Each node's thing is a `Client`."""

    name = "client-mode"
    orders = ("name", "size", "creation", "activity")
    menu = (("Detach", "d"), ("Detach Tagged", "D"), *TAGGING, ("Cancel", "q"))
    format = CLIENT_ROW
    template = "detach-client -t '%%'"

    def nodes(self, order: str, is_reversed: bool, filter: str) -> list[TreeNode]:
        def rank(client: Client) -> tuple[tuple[int, ...], str]:
            ranks = {
                "size": client.size,
                "creation": (-client.created,),
                "activity": (-client.active_at,),
            }
            return ranks.get(order, ()), client.name

        clients = sorted(self.registry.clients(), key=rank, reverse=is_reversed)
        pairs = ((each, self._expander(each)) for each in clients)
        return [
            TreeNode(each.id, each.name, self.description(expand), each)
            for each, expand in pairs
            if passes(filter, expand)
        ]

    def expander(self, node: TreeNode) -> Expander:
        return self._expander(node.thing)

    def previewed(self, node: TreeNode) -> list[str]:
        return [node.thing.pane.id]

    def preview(self, node: TreeNode, size: Size, look: Look) -> list[Line]:
        """Its pane, and below that its status line."""
        cols, rows = size
        scene = self.context.jobs.world.scenes.get(node.id)
        status = scene.status_rows[: rows - 2] if scene else []
        pane = previews.around_cursor(
            look.screen_of(node.thing.pane.id), (cols, rows - 2 - len(status))
        )
        return [*pane, BLANK, line_of("─" * cols), *status]

    def press(self, key: str, mode: Outline) -> None:
        names = [node.name for node in (mode.tagged if key in ("D", "X", "Z") else [mode.node])]
        if key == "Enter":
            mode.done = True
            mode.actions += running(self.template, names)
        elif command := _COMMANDS.get(key.lower()):
            mode.actions += running(f"{command} -t '%%'", names)

    def _expander(self, client: Client) -> Expander:
        return self.expander_for(Target(client.window, client.pane), {}, client)
