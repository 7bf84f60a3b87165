"""The dialogs that both languages open: the lists of sessions and of buffers, and the prompt."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from muxd.clients.viewer import Viewer
from muxd.features.workspaces.plans.plan import SessionPlan
from muxd.formats.inert import inert
from muxd.input.actions import Action, Run, typed
from muxd.input.prompt import Completion, Prompt, Question
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations.call import Call
from muxd.pane.pane import Pane
from muxd.settings import EITHER, Binding
from muxproto.commands.completion import candidates
from muxproto.ui.entries import pane_entry, saved_entry, session_entry, window_entry
from muxproto.ui.listing import Choice


class _Windows(Sequence[Choice]):
    """A session's windows, each described only once it is shown or searched."""

    def __init__(
        self, windows: Iterable[WindowLink], describe: Callable[[WindowLink], Choice]
    ) -> None:
        self._windows = list(windows)
        self._describe = describe

    def __len__(self) -> int:
        return len(self._windows)

    def __getitem__(self, index: Any) -> Any:
        return self._choices[index]

    @cached_property
    def _choices(self) -> list[Choice]:
        return list(map(self._describe, self._windows))


class Tree:
    """The sessions as choices, which are made again whenever the model has changed.

    The `saved` ones come last.
    """

    def __init__(
        self,
        registry: Registry,
        saved: Mapping[str, SessionPlan],
    ) -> None:
        self._saved = saved
        self._registry = registry
        self._revision: object = None
        self._choices: list[Choice] = []

    def __call__(self) -> list[Choice]:
        if self._revision != (revision := (self._registry.revision, [*self._saved])):
            self._revision = revision
            saved = (
                saved_entry(name, len(each.windows)) for name, each in sorted(self._saved.items())
            )
            self._choices = [*map(self._session, self._registry.running()), *saved]
        return self._choices

    def _session(self, session: Session) -> Choice:
        windows = _Windows(session.windows, self._window)
        shown = session.current.focus.id
        return session_entry(session.id, session.name, bool(session.clients), shown, windows)

    def _window(self, window: WindowLink) -> Choice:
        first = self._registry.option("pane_base_index", window)
        focus = window.focus
        panes = [
            pane_entry(
                pane.id, index, pane.name or pane.command, _directory(pane), pane.screen.title
            )
            for index, pane in enumerate(window.panes, first)
            if len(window.panes) > 1
        ]
        name = window.label
        return window_entry(window.id, window.index, name, _directory(focus), focus.id, panes)


def id_at_depth(window: WindowLink, pane: Pane, depth: int) -> str:
    """The pane's entry in a `Tree` that is open to this depth. A lone pane has its window's."""
    return (window.session.id, window.id, pane.id if len(window.members) > 1 else window.id)[depth]


def buffer_choices(registry: Registry) -> list[Choice]:
    return [
        Choice(
            each.name,
            f"{each.name:<12} {len(each.data):>8}  {each.sample}",
            pick=["paste", f"--buffer={each.name}"],
            kill=["buffer", "--delete", "--", each.name],
            name=each.name,
        )
        for each in registry.buffers
    ]


def _directory(pane: Pane) -> str:
    return pane.directory.for_a_list().decode(errors="replace")


def padded_title(title: str | None) -> str:
    """Plain text as the title of a box, clear of the line on both sides."""
    return inert(f" {title[:256]} ") if title else ""


def open_command_prompt(viewer: Viewer, call: Call, initial: str = "") -> Prompt:
    def targets() -> list[str]:
        sessions = call.sessions()
        return [each.name for each in sessions] + [
            pane.id for each in sessions for pane in each.panes()
        ]

    def complete(before: str, word: str) -> Completion:
        found = candidates(before.split(), word, targets)
        return Completion(list(map(shlex.quote, found)) if len(found) == 1 else found)

    def entered(lines: list[str]) -> list[Action]:
        return [Run(Binding((lines[0],), EITHER))] if lines[0].strip() else []

    prompt = Prompt(viewer, [Question(":", initial)], entered)
    prompt.complete = complete
    viewer.show(prompt, typed("prompt"))
    return prompt
