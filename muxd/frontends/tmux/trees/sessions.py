"""The tree of sessions, windows and panes."""

import shlex
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from muxd.formats.inert import inert
from muxd.frontends.tmux.invocation import Invocation
from muxd.frontends.tmux.trees.source import TAGGING, Expander, FormattedSource, passes, running
from muxd.input.actions import Action, typed
from muxd.input.prompt import Question
from muxd.input.tree import previews
from muxd.input.tree.nodes import TreeNode
from muxd.input.tree.outline import Outline
from muxd.input.tree.previews import Panel, Strip
from muxd.model.layout import Size
from muxd.model.objects import Session, WindowLink
from muxd.model.targets import Target, in_session, in_window
from muxd.operations import arranging, linking, viewing
from muxd.pane.pane import Pane
from muxd.screen.line import Line
from muxd.view.scene import Look
from muxproto.commands.table.formats import TREE_ROW

KINDS = ("session", "window", "pane")
_SWAPS = {"K": -1, "S-Up": -1, "J": 1, "S-Down": 1}


class SessionEntry(NamedTuple):
    """One of the `KINDS`, and its current pane. A session that is only saved has no target."""

    kind: str
    target: Target | None


class SessionTree(FormattedSource):
    """Open to the `depth` of one of the `KINDS`. `home` has the ids of its own pane's three."""

    name = "tree-mode"
    orders = ("index", "name", "time")
    menu = (
        *(("Select", "Enter"), ("Expand", "Right"), ("Mark", "m"), *TAGGING),
        *(("Kill", "x"), ("Kill Tagged", "X"), None, ("Cancel", "q")),
    )
    format = TREE_ROW
    template = "switch-client -Zt '%%'"

    def __init__(
        self, cmd: Invocation, target: Target, depth: int, saved: Mapping[str, Any]
    ) -> None:
        super().__init__(cmd)
        self._depth = depth
        self._saved = saved
        self._own_session = target.session.id
        self._lists_whole_groups = cmd.has("G")
        self._asks_first = not cmd.has("y")
        self.home = [_id(kind, target) for kind in KINDS]
        self._own_pane = self.home[2]
        if len(target.window.members) == 1:
            self.home[2] = self.home[1]
        # How far the preview of one node has been scrolled, and where its panels were last drawn.
        self._scrolled = ("", 0)
        self._strip = Strip(range(0), 0, 1, 0)

    def revision(self) -> object:
        return self.registry.revision, [*self._saved]

    def nodes(self, order: str, is_reversed: bool, filter: str) -> list[TreeNode]:
        def branch(
            kind: str, target: Target, name: str, children: Iterable[TreeNode | None]
        ) -> TreeNode | None:
            found = [each for each in children if each]
            return self._node(kind, target, name, found) if found else None

        def pane(window: WindowLink, pane: Pane, number: int) -> TreeNode | None:
            target = Target(window, pane, window.index)
            is_wanted = passes(filter, self._expander("pane", target))
            return self._node("pane", target, str(number), []) if is_wanted else None

        def window(window: WindowLink) -> TreeNode | None:
            panes = list(enumerate(window.panes, self.registry.option("pane_base_index", window)))
            if order == "time":
                visited = window.shared_history.panes
                panes.sort(key=lambda each: visited.index(each[1]) if each[1] in visited else -1)
            children = (pane(window, each, number) for number, each in panes[::way])
            return branch("window", in_window(window), str(window.index), children)

        way = -1 if is_reversed else 1
        nodes = [
            branch(
                "session",
                in_session(session),
                session.name,
                map(window, self._windows(session, order)[::way]),
            )
            for session in self._sessions(order)[::way]
        ]
        saved = [] if filter else sorted(self._saved)
        describe = partial(str, "saved: Enter restores it")
        return [each for each in nodes if each] + [
            TreeNode(f"saved {name}", name, describe, SessionEntry("session", None))
            for name in saved
        ]

    def expander(self, node: TreeNode) -> Expander:
        return self._expander(*node.thing)

    def searched(self, node: TreeNode) -> str:
        kind, target = node.thing
        if kind == "session" or not target.is_there:
            return node.name
        return self.context.name_of(target.window) if kind == "window" else str(target.pane.command)

    def previewed(self, node: TreeNode) -> list[str]:
        panels = self._panels(node)
        return [panels[at].pane for at in self._strip.shown if at < len(panels)] or [
            each.pane for each in panels[:1]
        ]

    def preview(self, node: TreeNode, size: Size, look: Look) -> list[Line]:
        if not (panels := self._panels(node)):
            return []
        if node.thing.kind == "pane":
            return previews.around_cursor(look.screen_of(panels[0].pane), size)
        offset = self._scrolled[1] if self._scrolled[0] == node.id else 0
        self._strip, offset = previews.strip_of(panels, size[0], offset)
        self._scrolled = node.id, offset
        return previews.side_by_side(panels, self._strip, size, look)

    def press(self, key: str, mode: Outline) -> None:
        node, tagged = mode.node, mode.tagged
        kind, target = node.thing
        if key == "Enter":
            mode.done = True
            restore = typed(shlex.join(["restore", "--switch", "--", node.name]))
            mode.actions += running(self.template, [_name(node)]) if target else [restore]
        elif key in ("<", ">"):
            self._scrolled = node.id, self._scrolled[1] + (1 if key == ">" else -1)
        elif key == "H":
            mode.select(self._own_pane, unfolds=True)
        elif key == "M" or (key == "m" and target):
            arranging.mark(
                self.registry, target.pane if key == "m" else None, target and target.window
            )
        elif key == "x" or (key == "X" and tagged):
            what = f"{kind} {node.name}" if key == "x" else f"{len(tagged)} tagged"
            self._kill(mode, [node] if key == "x" else tagged, what)
        elif key == ":":
            question = Question(f"({len(tagged)} tagged) " if tagged else "(current) ")
            mode.ask(question, partial(_run_for_each, tagged or [node]))
        elif key in _SWAPS and kind == "window" and mode.order == "index":
            self._swap(target.window, _SWAPS[key] * (-1 if mode.is_reversed else 1), mode)

    def click_preview(self, x: int, mode: Outline) -> None:
        strip, node = self._strip, mode.node
        if not strip.x <= x - 2 < strip.end:
            self.press("<" if x - 2 < strip.x else ">", mode)
        elif node.children and strip.shown:
            panel = self._panels(node)[
                min(strip.shown.start + (x - 2 - strip.x) // strip.each, strip.shown[-1])
            ]
            picked = (each for each in node.children if each.thing.target.pane.id == panel.pane)
            if (child := next(picked, None)) and mode.select(child.id, unfolds=True):
                self.press("Enter", mode)

    def _sessions(self, order: str) -> list[Session]:
        """Of a group, only one is listed: the list's own, or else the first."""
        sessions = sorted(self.registry.running(), key=lambda each: each.number)
        if not self._lists_whole_groups:
            chosen = {each.group: each for each in reversed(sessions)}
            chosen |= {each.group: each for each in sessions if each.id == self._own_session}
            sessions = [each for each in sessions if not each.group or chosen[each.group] is each]
        if order != "index":
            sessions.sort(key=lambda each: (-each.used_at if order == "time" else 0, each.name))
        return sessions

    def _windows(self, session: Session, order: str) -> list[WindowLink]:
        def rank(window: WindowLink) -> tuple[float, str]:
            printed_at = max(pane.output.printed_at for pane in window.members.values())
            return -printed_at if order == "time" else 0, self.context.name_of(window)

        return session.windows if order == "index" else sorted(session.windows, key=rank)

    def _node(self, kind: str, target: Target, name: str, children: list[TreeNode]) -> TreeNode:
        describe = self.description(self._expander(kind, target))
        starts_open = KINDS.index(kind) < self._depth
        return TreeNode(
            _id(kind, target),
            name,
            describe,
            SessionEntry(kind, target),
            children,
            starts_open,
            kind != "session",
        )

    def _expander(self, kind: str, target: Target | None) -> Expander:
        return self.expander_for(
            target, {f"{each}_format": str(int(each == kind)) for each in KINDS}
        )

    def _panels(self, node: TreeNode) -> list[Panel]:
        kind, target = node.thing
        if target is None or not target.is_there:
            return []
        if kind == "session":
            return [
                Panel(
                    each.focus.id,
                    (f" {each.index}:{self.context.name_of(each)} ", f" {each.index} "),
                    each is target.session.current,
                )
                for each in target.session.windows
            ]
        window = target.window
        panes = enumerate(window.panes, self.registry.option("pane_base_index", window))
        return [
            Panel(pane.id, (f" {number} ",), pane is window.focus)
            for number, pane in panes
            if kind == "window" or pane is target.pane
        ]

    def _kill(self, mode: Outline, nodes: list[TreeNode], what: str) -> None:
        def answered(answer: str) -> list[Action]:
            runs: list[Action] = []
            for node in nodes if answer in ("y", "Y") else ():
                kind, target = node.thing
                forget = typed(shlex.join(["kill", "--", node.name]))
                runs += (
                    running(f"kill-{kind} -t '%%'", [_own_id(kind, target)]) if target else [forget]
                )
            return runs

        if self._asks_first:
            mode.ask(Question(inert(f"Kill {what}? ")), answered, "character")
        else:
            mode.actions += answered("y")

    def _swap(self, window: WindowLink, by: int, mode: Outline) -> None:
        """The current window stays the same one, at its new place."""
        session = window.session
        if 0 <= (at := session.windows.index(window) + by) < len(session.windows):
            other, current = session.windows[at], session.current
            with self.registry.changing(session):
                linking.exchange(self.registry, window, other)
                if current in (window, other):
                    viewing.show(self.registry, other if current is window else window)
            mode.update()
            mode.select(_id("window", in_window(other)))


def _id(kind: str, target: Target) -> str:
    parts = (target.session.id, str(target.window.index), target.pane.id)
    return " ".join(parts[: KINDS.index(kind) + 1])


def _own_id(kind: str, target: Target) -> str:
    """One that stays right while other windows go and are renumbered."""
    return (target.session.id, target.window.id, target.pane.id)[KINDS.index(kind)]


def _name(node: TreeNode) -> str:
    """As a target."""
    kind, target = node.thing
    parts = (f"={target.session.name}:", f"{target.window.index}.", target.pane.id)
    return "".join(parts[: KINDS.index(kind) + 1])


def _run_for_each(nodes: list[TreeNode], line: str) -> list[Action]:
    there = (node for node in nodes if line and node.thing.target)
    return [
        run for node in there for run in running(line, [_name(node)], node.thing.target.pane.id)
    ]
