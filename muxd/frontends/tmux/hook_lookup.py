"""Finds the commands that one of tmux's hooks has for a pane, a window or a session."""

from muxd.frontends.tmux.option_store import array_of
from muxd.frontends.tmux.option_table import HOOKS
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.model.targets import Target
from muxd.pane.pane import Pane
from muxproto.commands.options import PANE, SESSION


def hook_lines(registry: Registry, name: str, found: Target | None) -> list[str]:
    scope = HOOKS[name].scope
    holder: Session | WindowLink | Pane | None = None
    if found:
        holder = (
            found.session if scope == SESSION else found.pane if scope == PANE else found.window
        )
    return array_of(registry, name, holder)
