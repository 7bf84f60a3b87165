"""The variables of the server and of each session, as tmux has them.

The global ones are those that the server was started with, overlaid by what has been set since. A
hidden variable is for formats and config files alone, so it is stored among the options.
"""

import os
from typing import NamedTuple

from muxd.formats.inert import plain
from muxd.model.objects import Session
from muxd.model.registry import Registry
from muxd.operations import configuring
from muxd.process.identity import with_own_identity
from muxd.settings import HIDDEN, INERT, PRIVATE

# A variable that the server was started with can only be masked. This marks it as not to be listed.
_UNSET = f"{PRIVATE}unset "


class Variables(NamedTuple):
    """A session's variables, or the global ones. Programs do not get one whose value is None."""

    registry: Registry
    session: Session | None = None

    def listed(self, hidden: bool = False) -> dict[str, str | None]:
        config = self.registry.config
        options = self.session.options if self.session else config.options
        if hidden:
            found = {key: str(value) for key, value in options.items() if key.startswith(HIDDEN)}
            return {key.removeprefix(HIDDEN): value for key, value in sorted(found.items())}
        started_with = with_own_identity(dict(os.environb))
        own = self.session.environment if self.session else started_with | config.environment
        return {
            os.fsdecode(name): None if value is None else os.fsdecode(value)
            for name, value in sorted(own.items())
            if _UNSET + os.fsdecode(name) not in options
        }

    def value(self, name: str) -> str:
        """The value of a global variable, hidden or not."""
        config = self.registry.config
        key = os.fsencode(name)
        shown = os.fsdecode(config.environment.get(key, os.environb.get(key)) or b"")
        return str(config.options.get(HIDDEN + name, config.options.get(INERT + name, shown)))

    def put(self, name: str, value: str | None, hidden: bool = False) -> None:
        if hidden:
            self.unset(name)
            configuring.set_options(self.registry, {HIDDEN + name: value}, self.session)
        else:
            self._change(
                name, {os.fsencode(name): None if value is None else os.fsencode(plain(value))}
            )
            if value and value != plain(value):
                configuring.set_options(self.registry, {INERT + name: value}, self.session)

    def unset(self, name: str) -> None:
        key = os.fsencode(name)
        registry = self.registry
        beneath = not self.session and (key in os.environb or key in registry.from_file.environment)
        self._change(name, {key: None} if beneath else {}, is_unset=beneath)

    def _change(self, name: str, new: dict[bytes, bytes | None], is_unset: bool = False) -> None:
        registry, session = self
        own = session.environment if session else registry.changes.environment
        others = {key: value for key, value in own.items() if key != os.fsencode(name)}
        with registry.changing():
            configuring.set_environment(registry, session, others | new)
            marks = {HIDDEN + name: None, INERT + name: None, _UNSET + name: is_unset or None}
            configuring.set_options(registry, marks, session)
