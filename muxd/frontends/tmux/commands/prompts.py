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

# What an answer is made of, by the flag of `command-prompt`.
_TAKES = {"k": "key", "1": "character", "N": "digits"}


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
    cmd: Invocation, client: Client, questions: list[tuple[str, str]], takes: str
) -> Callable[[], Awaitable[list[str] | None]]:
    """Opens a dialog at once, so that the next key goes to it. The result awaits the answers."""
    sender, replies = trio.open_memory_channel[list[str] | None](1)
    viewer = cmd.viewer(client)
    viewer.show(_Asking(questions, viewer.prompt_history, takes, sender.send_nowait), cmd.again)
    return replies.receive


async def _afterwards(
    cmd: Invocation, client: Client, run: Callable[[ScriptState], Awaitable[None]]
) -> None:
    if cmd.has("b"):
        cmd.in_background(run, client)
    else:
        cmd.under_way()
        await run(cmd.state)


@command("command-prompt", ignoring="iT")
async def command_prompt(cmd: Invocation) -> None:
    client, target = cmd.client("t"), cmd.current()
    if not (cmd.words or cmd.has("pI1kN")):
        open_command_prompt(cmd.viewer(client), cmd.call)
        return
    template = cmd.words[0] if cmd.words else "%1"
    if cmd.has("F"):
        template = cmd.expand(cmd.word(0) or "%1", target)
    written = template.printed() if isinstance(template, Script) else template
    first_word = written.partition(" ")[0]
    labels, initials = (
        [text] if cmd.has("l") else text.split(",")
        for text in (cmd.code("p") or "", cmd.code("I") or "")
    )
    if cmd.has("p"):
        labels = [f"{each} " for each in labels]
    else:
        labels = [f"({first_word}) " if cmd.words else ":"]
    takes = next((kind for letter, kind in _TAKES.items() if cmd.has(letter)), "")

    pairs = zip_longest(labels, initials[: len(labels)], fillvalue="")
    questions = [(cmd.expand(label, target), cmd.expand(start, target)) for label, start in pairs]
    reply = _ask(cmd, client, questions, takes)

    async def run(state: ScriptState) -> None:
        if (answers := await reply()) is None:
            return
        if isinstance(template, Script):
            await cmd.run(template.answered(answers), state)
        else:
            await cmd.run(cmd.parse(answered(template, answers)), state)

    await _afterwards(cmd, client, run)


@command("confirm-before")
async def confirm_before(cmd: Invocation) -> None:
    client = cmd.client("t")
    script = cmd.parse(cmd.words[0])
    yes = cmd.text("c") or "y"
    cmd.refuse_if(len(yes) != 1 or not " " <= yes <= "~", "invalid confirm key")
    name = script.printed().partition(" ")[0]
    label = cmd.expand(cmd.code("p") or f"Confirm '{name}'? ({yes}/n)", cmd.current())
    reply = _ask(cmd, client, [(f"{label} ", "")], "character")

    async def run(state: ScriptState) -> None:
        if (answers := await reply()) == [yes] or (answers == ["\r"] and cmd.has("y")):
            await cmd.run(script, state)
        else:
            state.status = 1

    await _afterwards(cmd, client, run)


@command("show-prompt-history", ignoring="T")
async def show_prompt_history(cmd: Invocation) -> None:
    """Each client has one history, for every kind of prompt."""
    client = cmd.optional_client("t")
    cmd.print("History for command:\n")
    for number, line in enumerate(cmd.viewer(client).prompt_history if client else [], 1):
        cmd.print(f"{number}: {line}")
    cmd.print("")


@command("clear-prompt-history", ignoring="T")
async def clear_prompt_history(cmd: Invocation) -> None:
    for client in cmd.registry.all_clients():
        cmd.viewer(client).prompt_history.clear()
