"""Finds the commands that one of tmux's hooks has for a pane, a window or a session."""

from muxd.frontends.tmux.option_store import items_of
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.model.targets import Target
from muxd.pane.pane import Pane
from muxproto.commands.option import PANE, SESSION
from muxproto.commands.options import TMUX_OPTIONS


def is_hook(name: str) -> bool:
    return name in TMUX_OPTIONS and TMUX_OPTIONS[name].kind == "commands"


def hook_lines(registry: Registry, name: str, target: Target | None) -> list[str]:
    scope = TMUX_OPTIONS[name].scope
    holder: Session | WindowLink | Pane | None = None
    if target:
        holder = (
            target.session if scope == SESSION else target.pane if scope == PANE else target.window
        )
    return items_of(registry, name, holder)
