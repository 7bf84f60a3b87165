"""The model's operations on settings: the server's, and those of a session, a window or a pane."""

import fnmatch
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import starmap
from typing import Any

from muxd.model.events import ConfigChanged
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations import ordering
from muxd.pane.pane import Pane
from muxd.settings import UNSET, Config, Environment, size_of
from muxproto.commands.option import Value
from muxproto.commands.options import OPTIONS
from muxproto.wire.errors import LimitExceeded

# For each session, and for the server. A session's are saved in one note to the keeper.
MAX_SETTINGS = 512 << 10

_KINDS_OF_LOOKS = ("format", "formats", "style", "color")

Holder = Session | WindowLink | Pane


def configure(registry: Registry, from_file: Config, changes: Config) -> None:
    """Replace all of the server's settings. `changes` are those that commands have made."""
    with _reconfiguring(registry, list(registry.sessions.values()), ConfigChanged()):
        registry.use_settings(from_file, changes)


def change(registry: Registry, section: str, values: Mapping[Any, Any]) -> None:
    """Change some of the server's settings, in one section of `Config`. UNSET takes one back.

    The work does not grow with the number of settings, nor of sessions that are not affected.
    """
    changes = registry.changes.section(section)
    growth = sum(size_of(k, v) - size_of(k, changes.get(k, UNSET)) for k, v in values.items())
    _check_size(registry.size_of_changes, growth)
    event = ConfigChanged(tuple((section, name) for name in values))
    with _reconfiguring(registry, _affected(registry, section, values), event):
        registry.size_of_changes += growth
        beneath = registry.beneath_changes.section(section)
        for name, value in values.items():
            registry.changes.put(section, name, value)
            in_force = beneath.get(name, UNSET) if value is UNSET else value
            registry.config.put(section, name, in_force)
        if event.touches("tmux"):
            configure(registry, registry.from_file, registry.changes)


def set_option(registry: Registry, name: str, value: Value | None, holder: Holder | None) -> None:
    set_options(registry, {name: value}, holder)


def set_options(
    registry: Registry, values: Mapping[str, Value | None], holder: Holder | None
) -> None:
    """On the server if there is no `holder`. With None for a value, it is inherited again."""
    if holder is None:
        change(registry, "options", {k: UNSET if v is None else v for k, v in values.items()})
        return
    window = registry.windows[holder] if isinstance(holder, Pane) else holder
    session = window.session if isinstance(window, WindowLink) else window
    options = {k: value for k, value in {**holder.options, **values}.items() if value is not None}
    _check_size(_size_in(session), _size_of_all(options) - _size_of_all(holder.options))
    event = ConfigChanged(tuple(("options", name) for name in values), is_of_server=False)
    with _reconfiguring(registry, [session], event):
        holder.options = options


def set_environment(registry: Registry, session: Session | None, variables: Environment) -> None:
    """Replaces what was set for the session, or with None for all sessions."""
    if session is None:
        before = registry.changes.environment
        new = {k: value for k, value in variables.items() if before.get(k, UNSET) != value}
        change(registry, "environment", dict.fromkeys(before.keys() - variables, UNSET) | new)
        return
    _check_size(_size_in(session), _size_of_all(variables) - _size_of_all(session.environment))
    with _reconfiguring(registry, [session], ConfigChanged((), is_of_server=False)):
        session.environment = variables


def update_environment(registry: Registry, session: Session, env: dict[bytes, bytes]) -> None:
    """Take the variables that `update_environment` names from a client's."""
    if fresh := updated_variables(registry.option("update_environment", session), env):
        set_environment(registry, session, session.environment | fresh)


def updated_variables(patterns: tuple[str, ...], env: dict[bytes, bytes]) -> Environment:
    fresh: Environment = {}
    for pattern in map(os.fsencode, patterns):
        fresh |= {name: env.get(name) for name in fnmatch.filter(env, pattern) or [pattern]}
    return fresh


def _affected(registry: Registry, section: str, values: Mapping[Any, Any]) -> list[Session]:
    """The sessions that have clients, and those whose windows these options must alter."""
    if section != "options" or all(map(_is_only_drawn, values)):
        return []
    options = registry.config.options
    changed = {k for k, value in values.items() if section == "options" and options.get(k) != value}
    sessions = [client.session for client in registry.all_clients()]
    if changed & {"pane_border_status", "shared_focus"}:
        sessions += registry.sessions.values()
    elif changed & {"renumber_windows", "base_index"}:
        sessions += (
            each for each in registry.sessions.values() if _may_renumber(registry, each, values)
        )
    return list(dict.fromkeys(sessions))


def _is_only_drawn(name: str) -> bool:
    """Most of a config is such options, and the model need not be looked at for them."""
    return name.startswith("@") or (name in OPTIONS and OPTIONS[name].kind in _KINDS_OF_LOOKS)


def _may_renumber(registry: Registry, session: Session, values: Mapping[str, Any]) -> bool:
    if "renumber_windows" not in values:
        return bool(registry.option("renumber_windows", session))
    first = registry.option("base_index", session)
    return any(each.index != at for at, each in enumerate(session.windows, first))


@contextmanager
def _reconfiguring(
    registry: Registry, sessions: list[Session], event: ConfigChanged
) -> Iterator[None]:
    def numbering(session: Session) -> list[object]:
        return [registry.option(name, session) for name in ("renumber_windows", "base_index")]

    before = list(map(numbering, sessions))
    with registry.changing(*sessions):
        yield
        registry.settings_revision += 1
        for session, earlier in zip(sessions, before, strict=True):
            if numbering(session) != earlier and not registry.option("tmux"):
                ordering.close_gaps(registry, session)
        if event.changed and event.touches("sidebar"):  # the option overrules what keys have done
            for session in registry.sessions.values() if event.is_of_server else sessions:
                session.had_sidebar = None
                for client in session.all_clients:
                    client.has_sidebar = None
        # In tmux a pane keeps the limit that it began with.
        if event.changed is None or (event.touches("history") and not registry.option("tmux")):
            own = (pane for session in sessions for pane in session.panes())
            for pane in registry.windows if event.is_of_server else own:
                pane.screen.keep_history(registry.option("history", pane))
        registry.events.announce(event)


def _size_of_all(settings: Mapping[Any, Any]) -> int:
    return sum(starmap(size_of, settings.items()))


def _size_in(session: Session) -> int:
    holders: list[Holder] = [session, *session.windows, *session.panes()]
    return _size_of_all(session.environment) + sum(_size_of_all(each.options) for each in holders)


def _check_size(size: int, growth: int) -> None:
    if growth > 0 and size + growth > MAX_SETTINGS:
        raise LimitExceeded(f"over {MAX_SETTINGS >> 10} KiB of settings: unset some first")
