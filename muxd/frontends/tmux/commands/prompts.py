"""Commands that ask the user something, and then run a command."""

from collections.abc import Awaitable, Callable
from itertools import zip_longest
from typing import Any

import trio

from muxd.formats.inert import inert, plain
from muxd.formats.styles import without_styles
from muxd.frontends.choices import open_command_prompt
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.script import Script, answered
from muxd.frontends.tmux.script_state import ScriptState
from muxd.input.dialogs import Dialog
from muxd.model.objects import Client, Size
from muxd.view.scene import Look, Sheet
from muxproto.ui.line_editor import CANCEL, LineEditor


class _Asking(Dialog):
    """Questions, each a label and the text that its answer starts as.

    If it `takes` a key or a character, the first one is the answer. `reply` is given the answers,
    or None if they were cancelled or something else has replaced this.
    """

    def __init__(
        self,
        questions: list[tuple[str, str]],
        history: list[str],
        takes: str,
        reply: Callable[[list[str] | None], None],
    ) -> None:
        super().__init__(LineEditor(plain(questions[0][1]), history))
        self._questions = questions
        self._takes = takes
        self._reply = reply
        self._answers: list[str] = []

    def press(self, key: str) -> None:
        if self._takes == "key":
            self._answer(key_names.from_tables(key))
        elif key in CANCEL:
            self._close(None)
        elif self._takes == "character":
            self._answer({"Space": " ", "Enter": "\r"}.get(key, key))
        elif key == "Enter" or (self._takes == "digits" and not key.isdigit() and key != "BSpace"):
            self._answer(self._editor.accept())
        else:
            super().press(key)

    def sheet(self, size: Size, look: Look) -> Sheet:
        label, _ = self._questions[min(len(self._answers), len(self._questions) - 1)]
        return self._with_input([], without_styles(label), size[0], look)

    def progress(self) -> tuple[list[str], Any]:
        return self._answers.copy(), super().progress()

    def take_up(self, progress: tuple[list[str], Any]) -> None:
        self._answers, typed = progress
        super().take_up(typed)

    def _answer(self, text: str) -> None:
        """An answer that began as a program's text, such as a window's name, cannot become code."""
        _, initial = self._questions[len(self._answers)]
        self._answers.append(inert(text) if initial != plain(initial) else text)
        if len(self._answers) < len(self._questions):
            self._editor.reset(plain(self._questions[len(self._answers)][1]))
        else:
            self._close(self._answers)

    def _close(self, answers: list[str] | None) -> None:
        if not self.done:
            self.done = True
            self._reply(answers)

    def __del__(self) -> None:
        self._close(None)


def _ask(
    use: Invocation, client: Client, questions: list[tuple[str, str]], takes: str
) -> Callable[[], Awaitable[list[str] | None]]:
    """Opens a dialog at once, so that the very next key goes to it. Returns what awaits it."""
    sender, replies = trio.open_memory_channel[list[str] | None](1)
    viewer = use.viewer(client)
    viewer.show(_Asking(questions, viewer.prompt_history, takes, sender.send_nowait), use.again)
    return replies.receive


async def _afterwards(
    use: Invocation, client: Client, run: Callable[[ScriptState], Awaitable[None]]
) -> None:
    if use.has("b"):
        use.in_background(run, client)
    else:
        use.under_way()
        await run(use.state)


@command("command-prompt", ignoring="iT")
async def command_prompt(use: Invocation) -> None:
    client, found = use.client("t"), use.current()
    if not (use.words or use.has("pI1kN")):
        open_command_prompt(use.viewer(client), use.call)
        return
    template = use.words[0] if use.words else "%1"
    if use.has("F"):
        template = use.expand(use.word(0) or "%1", found)
    written = template.printed() if isinstance(template, Script) else template
    first_word = written.partition(" ")[0]
    labels, initials = (
        [text] if use.has("l") else text.split(",")
        for text in (use.code("p") or "", use.code("I") or "")
    )
    labels = (
        [f"{each} " for each in labels]
        if use.has("p")
        else [f"({first_word}) " if use.words else ":"]
    )
    takes = (
        "key" if use.has("k") else "character" if use.has("1") else "digits" if use.has("N") else ""
    )

    pairs = zip_longest(labels, initials[: len(labels)], fillvalue="")
    questions = [(use.expand(label, found), use.expand(start, found)) for label, start in pairs]
    reply = _ask(use, client, questions, takes)

    async def run(state: ScriptState) -> None:
        if (answers := await reply()) is None:
            return
        filled = (
            template.answered(answers)
            if isinstance(template, Script)
            else answered(template, answers)
        )
        await use.run(use.parse(filled), state)

    await _afterwards(use, client, run)


@command("confirm-before")
async def confirm_before(use: Invocation) -> None:
    client, script, yes = use.client("t"), use.parse(use.words[0]), use.text("c") or "y"
    use.refuse_if(len(yes) != 1 or not " " <= yes <= "~", "invalid confirm key")
    name = script.printed().partition(" ")[0]
    label = use.expand(use.code("p") or f"Confirm '{name}'? ({yes}/n)", use.current())
    reply = _ask(use, client, [(f"{label} ", "")], "character")

    async def run(state: ScriptState) -> None:
        if (answers := await reply()) == [yes] or (answers == ["\r"] and use.has("y")):
            await use.run(script, state)
        else:
            state.status = 1

    await _afterwards(use, client, run)


@command("show-prompt-history", ignoring="T")
async def show_prompt_history(use: Invocation) -> None:
    """Each client has one history, for every kind of prompt."""
    client = use.optional_client("t")
    use.print("History for command:\n")
    for number, line in enumerate(use.viewer(client).prompt_history if client else [], 1):
        use.print(f"{number}: {line}")
    use.print("")


@command("clear-prompt-history", ignoring="T")
async def clear_prompt_history(use: Invocation) -> None:
    for client in use.registry.all_clients():
        use.viewer(client).prompt_history.clear()
