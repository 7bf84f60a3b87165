"""Options as tmux shows them: a table for each session, window and pane, and three global ones."""

import os
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from muxd.frontends.tmux.default_keys import default_keys
from muxd.frontends.tmux.option_values import Shown, shown_value, stored_values, usual_shell
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.model.targets import Target
from muxd.operations import configuring
from muxd.pane.pane import Pane
from muxd.settings import PRIVATE, Config
from muxproto.commands.option import PANE, SESSION, WINDOW, Option, Value
from muxproto.commands.options import EVERY_OPTION, TMUX_OPTIONS
from muxproto.commands.table.tmux import HOOKS

Holder = Session | WindowLink | Pane | None
# tmux lists its options by name, except that each of these follows another, or comes first.
_LISTED_AFTER = {
    after: before
    for names in (
        "command-alias codepoint-widths",
        "terminal-overrides terminal-features",
        "status-style prompt-cursor-colour prompt-cursor-style",
        " cursor-colour cursor-style menu-style menu-selected-style menu-border-style "
        "menu-border-lines pane-status-current-style pane-status-style "
        "session-status-current-style session-status-style",
        "clock-mode-style copy-mode-match-style",
        "pane-scrollbars-style pane-scrollbars-position",
        "popup-style popup-border-style popup-border-lines",
        "window-size window-style",
    )
    for before, after in pairwise(names.split(" "))
}


class Table(NamedTuple):
    """The options of one session, window or pane. With no `holder`, the scope's global ones."""

    registry: Registry
    scope: str
    holder: Holder = None

    def own(self, name: str) -> Shown | None:
        """A global table has a value for each of tmux's options."""
        options = self.holder.options if self.holder else self.registry.config.options
        if name.startswith("@"):
            return None if (found := options.get(self._users_key(name))) is None else str(found)
        option = TMUX_OPTIONS[name]
        return shown_value(option, options) if option.name in options else None

    def inherited(self, name: str) -> Shown | None:
        if (found := self.own(name)) is not None or self.holder is None:
            return found
        if isinstance(self.holder, Pane):
            return Table(self.registry, WINDOW, self.registry.windows[self.holder]).inherited(name)
        return self._replace(holder=None).own(name)

    def users_names(self) -> list[str]:
        options = self.holder.options if self.holder else self.registry.config.options
        before = self._users_key("")
        return sorted(key.removeprefix(before) for key in options if key.startswith(f"{before}@"))

    def options(self) -> list[Option]:
        scopes = (WINDOW, PANE) if self.scope == WINDOW else (self.scope,)
        return sorted((each for each in TMUX_OPTIONS.values() if each.scope in scopes), key=_rank)

    def put(self, name: str, shown: Shown | None) -> None:
        """With None, the option is inherited again, or goes back to its default."""
        values: dict[str, Value | None]
        if name.startswith("@"):
            values = {self._users_key(name): None if shown is None else str(shown)}
        else:
            values = stored_values(TMUX_OPTIONS[name], shown)
        configuring.set_options(self.registry, values, self.holder)

    def _users_key(self, name: str) -> str:
        """The global tables share one dict, so a user's @option is stored with its scope."""
        return name if self.holder or self.scope == SESSION else f"{PRIVATE}{self.scope} {name}"


def holder_in(target: Target, scope: str) -> Holder:
    return target.session if scope == SESSION else target.pane if scope == PANE else target.window


def value_of(registry: Registry, name: str, holder: Holder = None) -> Shown:
    """The value in force for something of the option's own scope."""
    found = Table(registry, TMUX_OPTIONS[name].scope, holder).inherited(name)
    assert found is not None
    return found


def items_of(registry: Registry, name: str, holder: Holder = None) -> list[str]:
    found = value_of(registry, name, holder)
    return [item for _, item in sorted(found.items())] if isinstance(found, dict) else [found]


def is_hook(name: str) -> bool:
    return name in TMUX_OPTIONS and TMUX_OPTIONS[name].kind == "commands"


def hook_lines(registry: Registry, name: str, target: Target | None) -> list[str]:
    return items_of(registry, name, holder_in(target, TMUX_OPTIONS[name].scope) if target else None)


@cache
def tmux_defaults() -> Config:
    """The defaults while the option `tmux` is on. They are built only when first needed."""
    options = {name: option.in_tmux for name, option in EVERY_OPTION.items()}
    if editor := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        keys = "vi" if "vi" in os.path.basename(editor) else "emacs"
        options |= {"editor": editor, "copy_keys": keys, "status_keys": keys}
    return Config(options | {"default_shell": usual_shell()}, default_keys())


def _rank(option: Option) -> tuple[int, list[str]]:
    names = [option.tmux]
    while names[0] in _LISTED_AFTER:
        names.insert(0, _LISTED_AFTER[names[0]])
    return (HOOKS.index(option) if option.kind == "commands" else -1), names
