"""A script's current target and variables, for parsing its text and expanding its formats."""

import math
import os
from collections.abc import Mapping
from functools import cached_property

from muxd.formats.evaluator import is_true
from muxd.formats.inert import plain
from muxd.frontends.tmux import grammar, targets
from muxd.frontends.tmux.environment import Variables
from muxd.frontends.tmux.option_store import items_of
from muxd.frontends.tmux.script import Script, Word
from muxd.frontends.tmux.script_state import ScriptState
from muxd.model.objects import Client, WindowLink
from muxd.model.targets import Target, in_session, in_window, latest, of_pane
from muxd.operations.call import Call
from muxd.process.jobs import Jobs
from muxd.view.expansion import FormatExpansion, Formats
from muxd.view.format_context import FormatContext
from muxproto.commands.rights import OWN

Extra = Mapping[str, str]


def storable(text: str) -> str:
    """What is saved must be UTF-8."""
    return os.fsencode(text).decode(errors="replace")


class _KnownJobs:
    """As in tmux, a `#(job)` in a command's argument gives what it last printed."""

    def __init__(self, jobs: Jobs | None) -> None:
        self._jobs = jobs

    def output(self, source: str, command: str, place: FormatContext | None) -> tuple[str, float]:
        return self._jobs.output(source, command, place) if place and self._jobs else ("", math.inf)


class CommandContext:
    """What a script's text and formats are read against. Implements `grammar.Surroundings`."""

    def __init__(self, jobs: Jobs, state: ScriptState, extra: Extra | None = None) -> None:
        self.jobs = jobs
        self.state = state
        self.registry = jobs.world.registry
        self.extra = {**state.variables, **state.call.variables, **(extra or {})}

    @property
    def call(self) -> Call:
        return self.state.call

    @property
    def is_from_a_script(self) -> bool:
        """From a caller of muxd-tmux that is no client, and not from a key, a hook or a file."""
        return bool(self.call.transport and not self.call.client)

    def current(self, unattached_first: bool = False) -> Target | None:
        """The default target: a hook's or the mouse's pane, but only a calling pane's session."""
        registry = self.registry
        call = self.call
        client = self.call.client
        if self.state.current and self.state.current.is_there:
            return self.state.current
        pane = registry.panes.get(call.calling_pane)
        if client and client in client.session.all_clients and client.session.windows:
            if pane and (window := client.session.window_of(pane)):
                return Target(window, pane, window.index)
            if call.at and OWN in call.grant.rights and (elsewhere := of_pane(registry, pane)):
                return elsewhere
            return Target(client.window, client.pane, client.window.index)
        if target := of_pane(registry, pane):
            return target if call.at else in_session(target.session)
        if pane and pane in registry.popups:
            return in_session(registry.session_of(pane))
        session = latest(registry.sessions.values(), unattached_first)
        return in_session(session) if session else None

    def place(self, target: Target | None, client: Client | None = None) -> FormatContext | None:
        """By default the client is the caller's own, or else the session's most active one."""
        if target is None or not target.is_there:
            return None
        if client is None:
            own = self.call.client
            is_here = own and own.session is target.session
            client = own if is_here else targets.best_client(target.session.clients)
        return FormatContext(self.jobs.world, target.window, target.pane, client)

    def expansion(self) -> FormatExpansion:
        known = _KnownJobs(self.jobs if OWN in self.call.grant.rights else None)
        return FormatExpansion(Formats(self.jobs.world, known), in_tmux=True)

    def expand(self, text: str, target: Target | None, extra: Extra | None = None) -> str:
        """What programs supplied is still inert in the result."""
        if "#" not in text:
            return text
        return self.expansion().expand(text, self.place(target), {**self.extra, **(extra or {})})

    def expand_for_shell(self, text: str, target: Target | None, with_time: bool = False) -> str:
        return self.expansion().expand_for_shell(text, self.place(target), self.extra, with_time)

    def name_of(self, window: WindowLink) -> str:
        return plain(self.expand("#W", in_window(window))) if window.name is None else window.name

    def parse(self, word: Word, file: str = "") -> Script:
        return word if isinstance(word, Script) else grammar.parse(word, self, file)

    def variable(self, name: str) -> str:
        return Variables(self.registry).value(name)

    def assign(self, name: str, value: str, hidden: bool) -> None:
        self.call.grant.require(OWN, "an assignment")
        Variables(self.registry).put(name, storable(value) if hidden else value, hidden)

    def holds(self, condition: str) -> bool:
        return is_true(self.expand(condition, self.current()))

    def alias(self, name: str) -> str | None:
        return self._aliases.get(name)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        listed = reversed(items_of(self.registry, "command-alias"))
        return dict(each.partition("=")[::2] for each in listed)
