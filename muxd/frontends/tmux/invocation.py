"""One use of one of tmux's commands: its flags, its targets, its formats and its output."""

import math
import os
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

from muxd.clients.viewer import Viewer
from muxd.formats.evaluator import is_true
from muxd.formats.inert import plain
from muxd.frontends.tmux import grammar, targets
from muxd.frontends.tmux.environment import Variables
from muxd.frontends.tmux.option_store import array_of
from muxd.frontends.tmux.option_values import number
from muxd.frontends.tmux.script import ParsedCommand, Script, Word
from muxd.frontends.tmux.script_state import ScriptState, Services, Warnings
from muxd.frontends.tmux.targets import INDEX, Finder, Found
from muxd.input.actions import Run
from muxd.model.objects import Client, Session, WindowLink
from muxd.operations.call import Call
from muxd.process.jobs import Jobs
from muxd.settings import TMUX, Binding
from muxd.view.expansion import FormatExpansion, Formats
from muxd.view.format_context import FormatContext
from muxproto.commands.options import PANE
from muxproto.commands.parsing import find
from muxproto.wire.errors import MuxError, NotFound, Refused
from muxproto.wire.messages import Caller

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[None]])
Extra = Mapping[str, str]


class Runs(Protocol):
    """The runner, as the commands that run other commands see it."""

    async def run(self, script: Script, state: ScriptState) -> None: ...

    async def run_hook(
        self, name: str, found: Found | None, state: ScriptState, variables: dict[str, str]
    ) -> None: ...


def command(*names: str, without: str = "", ignoring: str = "") -> Callable[[Handler], Handler]:
    """Marks a handler. It refuses the flags it is `without`, and takes those it is `ignoring`.

    Only a flag that changes how something looks may be ignored.
    """

    def marked(handler: Handler) -> Handler:
        vars(handler).update(names=names, without=without, ignoring=ignoring)
        return handler

    return marked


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
    """Where an asker stands, for reading scripts and formats. It is a script's `Surroundings`."""

    def __init__(self, services: Services, state: ScriptState, extra: Extra | None = None) -> None:
        self.services, self.state, self.registry = services, state, services.registry
        self.extra = {**state.variables, **state.call.variables, **(extra or {})}

    @property
    def call(self) -> Call:
        return self.state.call

    @property
    def is_from_a_script(self) -> bool:
        """From a caller of muxd-tmux that is no client, and not from a key, a hook or a file."""
        return bool(self.call.transport and not self.call.client)

    def current(self, unattached_first: bool = False) -> Found | None:
        """A calling pane picks only the session. A hook's or the mouse's is the pane itself."""
        registry, call, client = self.registry, self.call, self.call.client
        if self.state.current and self.state.current.is_there:
            return self.state.current
        pane = registry.panes.get(call.calling_pane)
        if client and client in client.session.all_clients and client.session.windows:
            if pane and (window := client.session.window_of(pane)):
                return Found(window, pane, window.index)
            return Found(client.window, client.pane, client.window.index)
        if found := targets.of_pane(registry, pane):
            return found if call.at else targets.in_session(found.session)
        session = self._session_of_caller() or targets.latest(registry.running(), unattached_first)
        return targets.in_session(session) if session else None

    def _session_of_caller(self) -> Session | None:
        pane = self.registry.panes.get(self.call.calling_pane)
        return self.registry.session_of(pane) if pane in self.registry.popups and pane else None

    def client_for(self, session: Session | None) -> Client | None:
        """The caller's own, else the session's most active one."""
        if (own := self.call.client) and session in (None, own.session):
            return own
        return targets.best_client(session.clients if session else ())

    def place(self, found: Found | None, client: Client | None = None) -> FormatContext | None:
        if found is None or not found.is_there:
            return None
        client = client or self.client_for(found.session)
        return FormatContext(self.services.jobs.world, found.window, found.pane, client)

    def reading(self) -> FormatExpansion:
        jobs, client = self.services.jobs, self.call.client
        known = _KnownJobs(None if client and client.read_only else jobs)
        return FormatExpansion(Formats(jobs.world, known), in_tmux=True)

    def expand(self, text: str, found: Found | None, extra: Extra | None = None) -> str:
        """What programs supplied is still inert in the result."""
        if "#" not in text:
            return text
        return self.reading().expand(text, self.place(found), {**self.extra, **(extra or {})})

    def name_of(self, window: WindowLink) -> str:
        return (
            plain(self.expand("#W", targets.in_window(window)))
            if window.name is None
            else window.name
        )

    def parse(self, word: Word, file: str = "") -> Script:
        return word if isinstance(word, Script) else grammar.parse(word, self, file)

    def variable(self, name: str) -> str:
        return Variables(self.registry).value(name)

    def assign(self, name: str, value: str, hidden: bool) -> None:
        self.call.check_may_change("an assignment")
        Variables(self.registry).put(name, storable(value) if hidden else value, hidden)

    def holds(self, condition: str) -> bool:
        return is_true(self.expand(condition, self.current()))

    def alias(self, name: str) -> str | None:
        return self._aliases.get(name)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        listed = reversed(array_of(self.registry, "command-alias"))
        return dict(each.partition("=")[::2] for each in listed)


class Invocation(CommandContext):
    """All that a handler is given. Its `hook` runs afterwards, for the place that is `about`."""

    def __init__(
        self, services: Services, state: ScriptState, command: ParsedCommand, runs: Runs
    ) -> None:
        file = {"current_file": command.file} if command.file else {}
        super().__init__(services, state, {"command": command.syntax.name, **file})
        self.command, self.name, self._runs = command, command.syntax.name, runs
        self.words = command.words
        self.about: Found | None = None
        # The session or window in which the last target was looked for.
        self.reached: Found | None = None
        self.hook = f"after-{self.name}"

    # Flags and arguments

    def has(self, letters: str) -> bool:
        """Whether any of these was given."""
        return any(letter in letters for letter, _ in self.command.flags)

    def every(self, letter: str) -> list[str]:
        return [value or "" for given, value in self.command.flags if given == letter]

    def code(self, letter: str) -> str | None:
        """A flag's value that is yet to be expanded or parsed."""
        return next(reversed(self.every(letter)), None)

    def text(self, letter: str) -> str | None:
        return None if (value := self.code(letter)) is None else plain(value)

    def word(self, at: int) -> str | None:
        """An argument that may yet be expanded or parsed."""
        word = self.words[at] if at < len(self.words) else None
        return word.printed() if isinstance(word, Script) else word

    def every_word(self) -> list[str]:
        return [self.word(at) or "" for at in range(len(self.words))]

    def texts(self) -> list[str]:
        return list(map(plain, self.every_word()))

    def number(
        self, letter: str, allowed: range, what: str, found: Found | None = None
    ) -> int | None:
        text = self.code(letter)
        return (
            None
            if text is None
            else number(plain(self.expand(text, found)), allowed, f"{what} {{}}")
        )

    def cells(self, letter: str, whole: int, what: str, found: Found | None = None) -> int | None:
        """A number, or a percentage of the `whole`."""
        if (text := self.code(letter)) is None:
            return None
        text = plain(self.expand(text, found))
        if text.endswith("%"):
            return whole * number(text[:-1], range(101), f"{what} {{}}") // 100
        return number(text, range(1 << 31), f"{what} {{}}")

    def path(self, written: str) -> bytes:
        return self.call.path(os.fsencode(plain(written)))

    # Targets

    def target(self, kind: str = PANE, letter: str = "t", marked_first: bool = False) -> Found:
        """Raises NotFound."""
        found = self.find(self.text(letter) or "", kind, marked_first)
        self.about = found if letter == "t" else self.about
        return found

    def optional_target(self, kind: str = PANE) -> Found | None:
        with suppress(NotFound):
            return self.target(kind)
        return None

    def find(
        self, text: str, kind: str, marked_first: bool = False, unattached_first: bool = False
    ) -> Found:
        registry = self.registry
        window = registry.marked_window()
        marked = Found(window, registry.panes[registry.marked], window.index) if window else None
        current = (marked if marked_first else None) or self.current(unattached_first)
        if current is None:
            raise NotFound("no current target")
        if text in ("~", "{marked}"):
            if marked is None:
                raise NotFound("no marked target")
            return marked
        if text in ("=", "{mouse}"):
            if "mouse_x" not in self.extra:
                raise NotFound("no mouse target")
            return (
                CommandContext(self.services, replace(self.state, current=None)).current()
                or current
            )
        if not text:
            return current._replace(index=None) if kind == INDEX else current
        finder = Finder(registry, current, self.name_of)
        try:
            return finder.find(text, kind)
        finally:
            self.reached = finder.reached

    def client(self, letter: str) -> Client:
        """The one that this flag names, or else the likeliest. Raises NotFound."""
        if (name := self.text(letter)) is not None:
            if client := targets.client_named(self.registry, name):
                if client is not self.call.client:
                    self.check_may_change()
                return client
            raise NotFound(f"can't find client: {name.removesuffix(':')}")
        if (own := self.call.client) and own in self.registry.all_clients():
            return own
        current = self.current()
        own_session = current.session.clients if current else []
        if client := targets.best_client(own_session or self.registry.clients()):
            return client
        raise NotFound("no current client")

    def optional_client(self, letter: str) -> Client | None:
        with suppress(NotFound):
            return self.client(letter)
        return None

    def viewer(self, client: Client) -> Viewer:
        return self.services.attachments.of(client).viewer

    @property
    def again(self) -> Run:
        """This command, for a new server that is to open the same dialog."""
        return Run(Binding((self.command.printed(),), TMUX), self.call.at, self.extra)

    # Doing things

    def go(self, found: Found) -> None:
        """The commands after this one start from here."""
        self.state.current = self.about = found

    def print(self, line: str) -> None:
        self.state.output.print(plain(line))

    def announce(self, found: Found, otherwise: str) -> None:
        """What `-P` prints of something new."""
        self.about = found
        if self.has("P"):
            template = self.code("F")
            self.print(self.expand(otherwise if template is None else template, found))

    def under_way(self) -> None:
        """The command has done its part, and what follows is only waiting."""
        self.state.output.end()
        self.call.under_way()

    async def run(self, script: Script, state: ScriptState | None = None) -> None:
        self.state.output.end()
        await self._runs.run(script, state or self.state)

    async def run_at(self, found: Found, script: Script) -> None:
        await self.run(script, replace(self.state, current=found))

    async def run_hook(self, name: str, found: Found | None) -> None:
        await self._runs.run_hook(name, found, self.state, {})

    def in_background(
        self, run: Callable[[ScriptState], Awaitable[None]], client: Client | None = None
    ) -> None:
        """What it prints, and its errors, are shown to the likeliest client."""
        client = client or self.call.client
        call = Call(self.registry, Caller(), client=client, at=self.call.at, in_tmux=True)
        state = ScriptState(
            call, Warnings(), self.current(), variables=self.extra, in_hook=self.state.in_hook
        )

        async def task() -> None:
            try:
                await run(state)
            except MuxError as error:
                state.output.error(str(error), self.command)
            lines = state.output.errors + state.output.lines()
            self.services.messages.extend(lines)
            clients = self.registry.clients()
            if lines and (
                shown_to := client if client in clients else targets.best_client(clients)
            ):
                self.viewer(shown_to).show_output(self.name, lines)

        self.services.tasks.start(self.name, task)

    def resumed(self) -> object:
        """The point that `waits` was given, if an earlier server was waiting in this command."""
        return None if self.state.depth else self.state.resume

    def waits(self, point: object) -> None:
        self.state.waits(point)
        self.under_way()

    async def core(self, name: str, client: Client | None = None, **args: Any) -> Any:
        """Run one of muxd's own commands, for this client."""
        call = replace(self.call, client=client or self.call.client, at="", resume=None)
        call.set_resume_point = lambda _: None
        return await self.services.dispatcher.perform(call, find(name), args)

    def check_may_change(self) -> None:
        self.refuse_if(self.call.client and self.call.client.read_only, "client is read-only")

    def refuse_if(self, condition: object, problem: str) -> None:
        if condition:
            raise Refused(problem)
