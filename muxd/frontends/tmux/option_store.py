"""Reads and writes tmux's options, which live among muxd's own.

A value is stored under muxd's name if it has an effect there. tmux's own spelling of it is stored
beside that only where it could not be worked out again, as for `status 2`.
"""

import os
from functools import cache
from typing import NamedTuple

from muxd.frontends.tmux.default_keys import default_keys
from muxd.frontends.tmux.option_table import ROWS, Row
from muxd.frontends.tmux.option_values import Shown, from_core, from_kept, to_core, to_kept
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations import configuring
from muxd.pane.pane import Pane
from muxd.process.launching import account_shell
from muxd.settings import DEFAULTS, KEPT, Config, Options, Value
from muxproto.commands.options import PANE, SERVER, SESSION, WINDOW

# What else it takes for muxd to behave as tmux does.
_MANNERS: Options = {
    "exact_layout": True,
    "keep_exited": False,
    "login_shell": True,
    "shared_focus": True,
}


class Table(NamedTuple):
    """The options of one session, window or pane. With no `holder`, the scope's global ones."""

    registry: Registry
    scope: str
    holder: Session | WindowLink | Pane | None = None

    def own(self, name: str) -> Shown | None:
        """A global table has a value for each of tmux's options."""
        options = self.holder.options if self.holder else self.registry.config.options
        if name.startswith("@"):
            return None if (found := options.get(self._users_key(name))) is None else str(found)
        shown = _shown(row := ROWS[name], options)
        return default_of(row) if shown is None and self.holder is None else shown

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

    def rows(self) -> list[Row]:
        scopes = (WINDOW, PANE) if self.scope == WINDOW else (self.scope,)
        return [row for row in ROWS.values() if row.scope in scopes]

    def put(self, name: str, shown: Shown | None) -> None:
        """With None, the option is inherited again, or goes back to its default."""
        values: dict[str, Value | None]
        if name.startswith("@"):
            values = {self._users_key(name): None if shown is None else str(shown)}
        else:
            values = _stored(ROWS[name], shown)
        configuring.set_options(self.registry, values, self.holder)

    def _users_key(self, name: str) -> str:
        return name if self.holder or self.scope == SESSION else f"{KEPT}{self.scope} {name}"


def value_of(
    registry: Registry, name: str, holder: Session | WindowLink | Pane | None = None
) -> Shown:
    """The value in force for something of the option's own scope."""
    found = Table(registry, ROWS[name].scope, holder).inherited(name)
    assert found is not None
    return found


def array_of(
    registry: Registry, name: str, holder: Session | WindowLink | Pane | None = None
) -> list[str]:
    found = value_of(registry, name, holder)
    return [item for _, item in sorted(found.items())] if isinstance(found, dict) else [found]


def default_of(row: Row) -> Shown:
    """Like tmux, it takes some from the environment that the server was started in."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if row.name == "default-shell":
        shell = os.environ.get("SHELL", "")
        return (
            shell
            if os.path.isabs(shell) and os.access(shell, os.X_OK)
            else os.fsdecode(account_shell())
        )
    if editor and row.name == "editor":
        return editor
    if editor and row.name in ("mode-keys", "status-keys"):
        return "vi" if "vi" in os.path.basename(editor) else "emacs"
    return dict(enumerate(row.default)) if isinstance(row.default, tuple) else row.default


@cache
def tmux_defaults() -> Config:
    """What lies beneath the user's settings while `tmux` is on. No other server pays for it."""
    options = DEFAULTS.options | _MANNERS
    for row in ROWS.values():
        stored = _stored(row, default_of(row))
        options |= {key: value for key, value in stored.items() if value is not None}
    return Config(options, default_keys())


def _stored(row: Row, shown: Shown | None) -> dict[str, Value | None]:
    kept = None if shown is None else to_kept(row, shown)
    if (option := row.core) is None:
        return {KEPT + row.name: kept}
    value = None if shown is None else to_core(option, shown)
    # A global default may have a spelling of its own, which must not show through.
    is_plain = value is not None and row.scope != SERVER and from_core(row, option, value) == shown
    stored = {option.name: value, KEPT + row.name: None if is_plain else kept}
    if row.name == "set-clipboard":
        stored["clipboard_to_buffer"] = None if shown is None else shown == "on"
    if row.name == "status":
        stored["status_rows"] = (
            None if shown is None else int(str(shown)) if str(shown).isdigit() else 1
        )
    return stored


def _shown(row: Row, options: Options) -> Shown | None:
    kept = from_kept(options[key]) if (key := KEPT + row.name) in options else None
    if (option := row.core) is None:
        return kept
    value = options.get(option.name)
    if value is None or (value == "" and row.name == "default-shell"):  # muxd's word for "usual"
        return None
    # muxctl may have set the value since.
    return (
        kept
        if kept is not None and to_core(option, kept) == value
        else from_core(row, option, value)
    )
