"""Commands that ask the user something, and then run a command."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from itertools import zip_longest

import trio

from muxd.clients.histories import PromptHistory
from muxd.frontends.tmux import completion, key_names
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.script import Script, Word, answered
from muxd.frontends.tmux.script_state import ScriptState
from muxd.input.actions import Action, Await, Run
from muxd.input.dialogs import Dialog
from muxd.input.prompt import PURPOSES, Prompt, Question
from muxd.model.objects import Client
from muxd.settings import EITHER, TMUX, Binding
from muxproto.wire.errors import Refused

# What an answer is made of, by the flag of `command-prompt`.
_TAKES = {"1": "character", "N": "digits", "k": "key"}


class Asking:
    """Keeps a command waiting while a dialog is open, and then runs what comes of the answers.

    That has to be done by the command, since a script that asked gets the output. The user's next
    keys wait until it is under way.
    """

    def __init__(self, cmd: Invocation, client: Client) -> None:
        self._cmd = cmd
        self._client = client
        self._answers: list[str] | None = None
        self._closed = trio.Event()
        self._under_way = trio.Event()

    def answer(self, answers: list[str]) -> list[Action]:
        self._answers = answers
        return [Await(self._under_way.wait)]

    async def ask(
        self, dialog: Dialog, then: Callable[[list[str] | None, ScriptState], Awaitable[None]]
    ) -> None:
        """`then` gets None if there was no answer. With -b, the caller does not wait."""
        cmd = self._cmd
        dialog.on_close = self._closed.set
        cmd.viewer(self._client).show(dialog, cmd.again)

        async def run(state: ScriptState) -> None:
            await self._closed.wait()
            own = replace(state, call=replace(state.call, under_way=self._under_way.set))
            try:
                await then(self._answers, own)
            finally:
                state.status = own.status
                self._under_way.set()

        if cmd.has("b"):
            cmd.in_background(run, self._client)
        else:
            cmd.under_way()
            await run(cmd.state)


def filled_in(cmd: Invocation, template: Word, answers: list[str]) -> Script:
    if isinstance(template, Script):
        return template.answered(answers)
    return cmd.parse(answered(template, answers))


@command("command-prompt")
async def command_prompt(cmd: Invocation) -> None:
    client, target = cmd.client("t"), cmd.current()
    viewer, asking = cmd.viewer(client), Asking(cmd, client)
    if isinstance(viewer.scene.overlay, Prompt):
        return
    purpose = _purposes(cmd, "unknown")[0]
    template = cmd.words[0] if cmd.words else "%1"
    if cmd.has("F"):
        template = cmd.expand(cmd.word(0) or "%1", target)
    takes = next((kind for letter, kind in _TAKES.items() if cmd.has(letter)), "line")

    def queued(answers: list[str], fills: int = TMUX) -> list[Action]:
        line = filled_in(cmd, template, answers).printed() if fills == TMUX else answers[0]
        return [Run(Binding((line,), fills), cmd.call.at)] if line.strip() else []

    def entered(answers: list[str]) -> list[Action]:
        """At the plain prompt, a line may be muxd's own."""
        if template == "%1" and takes == "line" and not (cmd.call.transport or cmd.has("i")):
            return queued(answers, EITHER)
        return [] if cmd.has("i") else asking.answer(answers)

    prompt = Prompt(viewer, _questions(cmd, template), entered, takes, purpose)
    prompt.complete = partial(completion.complete, cmd, client.session, purpose)
    if cmd.has("i"):
        prompt.follow_typing(lambda text: queued([text]))
        viewer.show(prompt, cmd.again)
        await cmd.run(filled_in(cmd, template, ["="]))
        return

    async def run(answers: list[str] | None, state: ScriptState) -> None:
        if answers is not None:
            answers = list(map(key_names.from_tables, answers)) if takes == "key" else answers
            await cmd.run(filled_in(cmd, template, answers), state)

    await asking.ask(prompt, run)


def _questions(cmd: Invocation, template: Word) -> list[Question]:
    labels, initials = (
        [text] if cmd.has("l") else text.split(",")
        for text in (cmd.code("p") or "", cmd.code("I") or "")
    )
    if not cmd.has("p"):
        written = template.printed() if isinstance(template, Script) else template
        labels = [f"({written.partition(' ')[0]}) " if cmd.words else ":"]
    elif not cmd.has("l"):
        labels = [f"{each} " for each in labels]
    pairs = zip_longest(labels, initials[: len(labels)], fillvalue="")
    return [Question(*(cmd.expand(text, cmd.current()) for text in pair)) for pair in pairs]


@command("confirm-before")
async def confirm_before(cmd: Invocation) -> None:
    client = cmd.client("t")
    script = cmd.parse(cmd.words[0])
    yes = cmd.text("c") or "y"
    cmd.refuse_if(len(yes) != 1 or not " " <= yes <= "~", "invalid confirm key")
    name = script.printed().partition(" ")[0]
    label = cmd.expand(cmd.code("p") or f"Confirm '{name}'? ({yes}/n)", cmd.current())

    async def run(answers: list[str] | None, state: ScriptState) -> None:
        if answers == [yes] or (answers == ["\r"] and cmd.has("y")):
            await cmd.run(script, state)
        else:
            state.status = 1

    asking = Asking(cmd, client)
    prompt = Prompt(cmd.viewer(client), [Question(f"{label} ")], asking.answer, "character")
    await asking.ask(prompt, run)


@command("show-prompt-history")
async def show_prompt_history(cmd: Invocation, *, history: PromptHistory) -> None:
    for purpose in _purposes(cmd, "invalid"):
        cmd.print(f"History for {purpose}:\n")
        for number, line in enumerate(history.lines[purpose], 1):
            cmd.print(f"{number}: {line}")
        cmd.print("")


@command("clear-prompt-history")
async def clear_prompt_history(cmd: Invocation, *, history: PromptHistory) -> None:
    for purpose in _purposes(cmd, "invalid"):
        history.replace(purpose, [])


def _purposes(cmd: Invocation, problem: str) -> tuple[str, ...]:
    """The one that -T names, or else all."""
    if (given := cmd.text("T")) is not None and given not in PURPOSES:
        raise Refused(f"{problem} type: {given}")
    return PURPOSES if given is None else (given,)
