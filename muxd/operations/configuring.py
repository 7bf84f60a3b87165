"""The model's operations on settings: the server's, and those of a session, a window or a pane."""

import fnmatch
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from muxd.model.events import ConfigChanged
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations import ordering
from muxd.pane.pane import Pane
from muxd.settings import Config, Environment, Value, in_force
from muxproto.wire.errors import LimitExceeded

# Each session's settings, and the server's, are saved in one note to the keeper.
MAX_SETTINGS = 512 << 10


def configure(registry: Registry, from_file: Config, changes: Config) -> None:
    """`changes` are those that commands have made since the file was read."""
    with _reconfiguring(registry, *registry.sessions.values()):
        registry.from_file, registry.changes = from_file, changes
        registry.config = in_force(from_file, changes, registry.tmux_defaults)


def change(registry: Registry, upper: Config) -> None:
    """Lay some settings over the server's."""
    changes = registry.changes.beneath(upper)
    _check_size(changes)
    configure(registry, registry.from_file, changes)


def set_option(
    registry: Registry, name: str, value: Value | None, holder: Session | WindowLink | Pane | None
) -> None:
    set_options(registry, {name: value}, holder)


def set_options(
    registry: Registry,
    values: Mapping[str, Value | None],
    holder: Session | WindowLink | Pane | None,
) -> None:
    """On the server if there is no `holder`. With None for a value, it is inherited again."""
    before = holder.options if holder else registry.changes.options
    options = {name: value for name, value in {**before, **values}.items() if value is not None}
    grows = any(value is not None for value in values.values())
    if holder is None:
        changes = replace(registry.changes, options=options)
        _check_size(changes if grows else ())
        configure(registry, registry.from_file, changes)
    else:
        window = registry.windows[holder] if isinstance(holder, Pane) else holder
        session = window.session if isinstance(window, WindowLink) else window
        _check_size((_own_settings(session), values) if grows else ())
        with _reconfiguring(registry, session):
            holder.options = options


def set_environment(registry: Registry, session: Session | None, variables: Environment) -> None:
    """Replaces what was set for the session, or with None for all sessions."""
    if session is None:
        changes = replace(registry.changes, environment=variables)
        _check_size(changes)
        configure(registry, registry.from_file, changes)
    else:
        _check_size((_own_settings(session)[1:], variables))
        with _reconfiguring(registry, session):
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


@contextmanager
def _reconfiguring(registry: Registry, *sessions: Session) -> Iterator[None]:
    def numbering(session: Session) -> list[object]:
        return [registry.option(name, session) for name in ("renumber_windows", "base_index")]

    before = list(map(numbering, sessions))
    with registry.changing(*sessions):
        yield
        registry.settings_revision += 1
        for session, earlier in zip(sessions, before, strict=True):
            if numbering(session) != earlier:
                ordering.close_gaps(registry, session)
            for pane in session.panes():
                pane.screen.keep_history(registry.option("history", pane))
        registry.events.announce(ConfigChanged())


def _own_settings(session: Session) -> list[object]:
    holders: list[Session | WindowLink | Pane] = [session, *session.windows, *session.panes()]
    return [session.environment, *(holder.options for holder in holders)]


def _check_size(settings: object) -> None:
    if len(repr(settings)) > MAX_SETTINGS:
        raise LimitExceeded(f"over {MAX_SETTINGS >> 10} KiB of settings: unset some first")
