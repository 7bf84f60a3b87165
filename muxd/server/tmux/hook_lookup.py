"""Finds the commands that one of tmux's hooks has for a pane, a window or a session."""

from muxd.pane.pane import Pane
from muxd.server.tmux.option_store import array_of
from muxd.server.tmux.option_table import HOOKS
from muxd.server.tmux.targets import Found
from muxd.session.model import Session, Window
from muxd.session.registry import Registry
from muxproto.options import PANE, SESSION


def hook_lines(registry: Registry, name: str, found: Found | None) -> list[str]:
    scope = HOOKS[name].scope
    holder: Session | Window | Pane | None = None
    if found:
        holder = (
            found.session if scope == SESSION else found.pane if scope == PANE else found.window
        )
    return array_of(registry, name, holder)
