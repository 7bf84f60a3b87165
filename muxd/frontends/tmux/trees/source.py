"""What the sources of tmux's lists share: formats, the keys of rows, and running commands."""

from collections.abc import Callable, Iterable
from functools import cache
from string import ascii_lowercase, digits

from muxd.formats.evaluator import is_true
from muxd.formats.inert import inert, plain
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.context import CommandContext, Extra
from muxd.frontends.tmux.invocation import Invocation
from muxd.frontends.tmux.script import answered
from muxd.frontends.tmux.script_state import ScriptOutput, ScriptState
from muxd.input.actions import Run
from muxd.input.tree.nodes import TreeNode
from muxd.input.tree.outline import Source
from muxd.model.objects import Client
from muxd.model.targets import Target
from muxd.operations.call import Call
from muxd.settings import TMUX, Binding
from muxd.view.format_context import FormatContext
from muxproto.wire.errors import MuxError

_KEYS = (*digits, *(f"M-{letter}" for letter in ascii_lowercase))
TAGGING = (None, ("Tag", "t"), ("Tag All", "C-t"), ("Tag None", "T"), None)
# Expands a format for one item.
Expander = Callable[[str, Extra], str]


class FormattedSource(Source):
    """Its nodes are described by a format, and picking one runs a template."""

    format = ""
    template = ""

    def __init__(self, cmd: Invocation) -> None:
        self.registry = cmd.registry
        # Not the command's own, which would keep its caller and its target alive.
        self.context = CommandContext(cmd.jobs, ScriptState(Call(cmd.registry), ScriptOutput()))
        self.format = self.format if (given := cmd.code("F")) is None else given
        self.template = cmd.word(0) or self.template
        self._key_format = cmd.code("K")
        self._keys: dict[tuple[str, int], tuple[str, str]] = {}

    def revision(self) -> object:
        return self.registry.revision

    def expander(self, node: TreeNode) -> Expander:
        raise NotImplementedError

    def expander_for(
        self, target: Target | None, extra: Extra, client: Client | None = None
    ) -> Expander:
        def expand(text: str, more: Extra) -> str:
            world = self.context.jobs.world
            is_there = target and target.is_there
            place = (
                FormatContext(world, target.window, target.pane, client)
                if target and is_there
                else None
            )
            try:
                return self.context.expansion().expand(text, place, {**extra, **more})
            except MuxError as error:
                return inert(f"[{error}]")

        return expand

    def description(self, expand: Expander) -> Callable[[], str]:
        return cache(lambda: expand(self.format, {}))

    def key_of(self, node: TreeNode, line: int) -> tuple[str, str]:
        if self._key_format is None:
            return (_KEYS[line],) * 2 if line < len(_KEYS) else ("", "")
        if (node.id, line) not in self._keys:
            text = plain(self.expander(node)(self._key_format, {"line": str(line)}))
            written = key_names.canonical(text) or ""
            self._keys[node.id, line] = key_names.pressed(written) or "", written
        return self._keys[node.id, line]


def passes(filter: str, expand: Expander) -> bool:
    return not filter or is_true(expand(filter, {}))


def running(template: str, names: Iterable[str], at: str = "") -> list[Run]:
    """The template, once for each name."""
    return [Run(Binding((answered(template, [inert(name)]),), TMUX), at) for name in names]
