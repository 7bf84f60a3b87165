"""One invocation of a tmux command: its flags, its targets, its formats and its output."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from muxd.clients.attachments import Attachments
from muxd.clients.viewer import Viewer
from muxd.formats.inert import plain
from muxd.frontends.tmux import targets
from muxd.frontends.tmux.context import CommandContext
from muxd.frontends.tmux.option_values import number
from muxd.frontends.tmux.script import ParsedCommand, Script
from muxd.frontends.tmux.script_state import ScriptState, Warnings
from muxd.frontends.tmux.targets import INDEX, Finder
from muxd.input.actions import Run
from muxd.model.grants import without_guests
from muxd.model.objects import Client
from muxd.model.targets import Target
from muxd.operations.call import Call
from muxd.process.jobs import Jobs
from muxd.settings import TMUX, Binding
from muxproto.commands.option import PANE, SESSION
from muxproto.commands.rights import OWN
from muxproto.wire.errors import NotFound, Refused

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[None]])


class Runs(Protocol):
    """The runner, as the commands that run other commands see it."""

    async def run(self, script: Script, state: ScriptState) -> None: ...

    async def run_hook(
        self, name: str, target: Target | None, state: ScriptState, variables: dict[str, str]
    ) -> None: ...
    def in_background(
        self,
        command: ParsedCommand,
        run: Callable[[ScriptState], Awaitable[None]],
        state: ScriptState,
    ) -> None: ...


class Declaration(NamedTuple):
    """The arguments of `command`, and the handler that it marked."""

    handler: Callable[..., Awaitable[None]]
    right: "str | Callable[[Invocation], str]"
    without: str


HANDLERS: dict[str, Declaration] = {}


def command(
    *names: str,
    right: "str | Callable[[Invocation], str]" = OWN,
    without: str = "",
) -> Callable[[Handler], Handler]:
    """Marks a handler, whose keyword-only parameters name the services that it needs.

    The caller must have the `right`. The flags in `without` are refused.
    """

    def marked(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, Declaration(handler, right, without)))
        return handler

    return marked


class Invocation(CommandContext):
    """All that a handler is given. After it returns, `hook` runs with `about` as its target."""

    def __init__(
        self,
        jobs: Jobs,
        attachments: Attachments,
        state: ScriptState,
        command: ParsedCommand,
        runs: Runs,
    ) -> None:
        file = {"current_file": command.file} if command.file else {}
        self._attachments = attachments
        super().__init__(jobs, state, {"command": command.syntax.name, **file})
        self.command = command
        self.name = command.syntax.name
        self._runs = runs
        self.words = command.words
        self.about: Target | None = None
        # The session or window in which the last target was looked for.
        self.reached: Target | None = None
        self.reached_kind = SESSION
        self.first_match: Target | None = None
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
        self, letter: str, allowed: range, what: str, target: Target | None = None
    ) -> int | None:
        if (text := self.code(letter)) is None:
            return None
        return number(plain(self.expand(text, target)), allowed, f"{what} {{}}")

    def adjustment(self) -> int:
        """By how many cells to resize or pan."""
        return number(next(iter(self.texts()), "1"), range(1, 1 << 31), "adjustment {}")

    def cells(self, letter: str, whole: int, what: str, target: Target | None = None) -> int | None:
        """A number, or a percentage of the `whole`."""
        if (text := self.code(letter)) is None:
            return None
        text = plain(self.expand(text, target))
        if text.endswith("%"):
            return whole * number(text[:-1], range(101), f"{what} {{}}") // 100
        return number(text, range(1 << 31), f"{what} {{}}")

    def path(self, written: str) -> bytes:
        return self.call.path(os.fsencode(plain(written)))

    # Targets

    def target(self, kind: str = PANE, letter: str = "t", marked_first: bool = False) -> Target:
        """Raises NotFound."""
        target = self.find(self.text(letter) or "", kind, marked_first)
        self.about = target if letter == "t" else self.about
        return target

    def optional_target(self, kind: str = PANE) -> Target | None:
        """As in tmux, of several windows that match, this takes the first."""
        with suppress(NotFound):
            return self.target(kind)
        return self.first_match

    def find(
        self, text: str, kind: str, marked_first: bool = False, unattached_first: bool = False
    ) -> Target:
        registry = self.registry
        window = registry.marked_window()
        marked = Target(window, registry.panes[registry.marked], window.index) if window else None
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
            return CommandContext(self.jobs, replace(self.state, current=None)).current() or current
        if not text:
            return current._replace(index=None) if kind == INDEX else current
        finder = Finder(registry, current, self.name_of)
        try:
            return finder.find(text, kind)
        finally:
            self.reached = finder.reached
            self.reached_kind = finder.reached_kind
            self.first_match = finder.first_match

    def client(self, letter: str) -> Client:
        """The client that this flag names, or else the likeliest one. Raises NotFound."""
        if (name := self.text(letter)) is not None:
            if client := targets.client_named(self.registry, name):
                if client is not self.call.client:
                    self.require_owner()
                return client
            raise NotFound(f"can't find client: {name.removesuffix(':')}")
        if (own := self.call.client) and own in self.registry.all_clients():
            return own
        current = self.current()
        own_session = without_guests(current.session.clients) if current else []
        if client := targets.best_client(own_session or self.registry.clients()):
            return client
        raise NotFound("no current client")

    def optional_client(self, letter: str) -> Client | None:
        with suppress(NotFound):
            return self.client(letter)
        return None

    def viewer(self, client: Client) -> Viewer:
        return self._attachments.of(client).viewer

    @property
    def again(self) -> Run:
        """This command as an action, which a new server runs to reopen its dialog."""
        return Run(Binding((self.command.printed(),), TMUX), self.call.at, self.extra)

    # Doing things

    def go(self, target: Target) -> None:
        """Make this the default target of the commands that follow."""
        self.state.current = self.about = target

    def print(self, line: str) -> None:
        self.state.output.print(plain(line))

    def announce(self, target: Target, otherwise: str) -> None:
        """With -P, describe the new `target` in the format of -F, or else in `otherwise`."""
        self.about = target
        if self.has("P"):
            template = self.code("F")
            self.print(self.expand(otherwise if template is None else template, target))

    def under_way(self) -> None:
        """The command has done its part, and what follows is only waiting."""
        self.state.output.end()
        self.call.under_way()

    async def run(self, script: Script, state: ScriptState | None = None) -> None:
        self.state.output.end()
        await self._runs.run(script, state or self.state)

    async def run_hook(self, name: str, target: Target | None) -> None:
        await self._runs.run_hook(name, target, self.state, {})

    def in_background(
        self, run: Callable[[ScriptState], Awaitable[None]], client: Client | None = None
    ) -> None:
        """What it prints, and its errors, are shown to the likeliest client."""
        client = client or self.call.client
        call = Call(self.registry, client=client, at=self.call.at, in_tmux=True)
        state = ScriptState(
            call, Warnings(), self.current(), variables=self.extra, in_hook=self.state.in_hook
        )

        self._runs.in_background(self.command, run, state)

    def resumed(self) -> object:
        """The point that `waits` was given, if an earlier server was waiting in this command."""
        return None if self.state.depth else self.state.resume

    def waits(self, point: object) -> None:
        """Call before blocking, with a token for resuming after an upgrade."""
        self.state.waits(point)
        self.under_way()

    def require_owner(self) -> None:
        """Call before acting on anything but the caller's own client."""
        self.call.grant.require(OWN, self.name)

    def refuse_if(self, condition: object, problem: str) -> None:
        if condition:
            raise Refused(problem)
