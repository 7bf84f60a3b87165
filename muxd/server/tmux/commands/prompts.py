"""Commands that ask the user something, and then run a command."""

from collections.abc import Awaitable, Callable

import trio

from muxd.formats.inert import inert, plain
from muxd.formats.styles import without_styles
from muxd.keys.dialogs import Dialog
from muxd.server.tmux import key_names
from muxd.server.tmux.asker import Asker
from muxd.server.tmux.script import Script, answered
from muxd.server.tmux.use import Use, command
from muxd.session.model import Client, Size
from muxd.view.scene import Look, Sheet
from muxproto.line_editor import CANCEL, LineEditor

# Is given the answer, or None if the question was cancelled or something else has replaced it.
Answer = Callable[[str | None], None]


class _Asking(Dialog):
    """One question. If it `takes` a key or a character, the first one is the answer."""

    def __init__(self, label: str, editor: LineEditor, takes: str, answer: Answer) -> None:
        super().__init__(editor)
        self._label, self._takes, self._answer = label, takes, answer

    def press(self, key: str) -> None:
        if self._takes == "key":
            self._close(key_names.from_tables(key))
        elif key in CANCEL:
            self._close(None)
        elif self._takes == "character":
            self._close({"Space": " ", "Enter": "\r"}.get(key, key))
        elif key == "Enter" or (self._takes == "digits" and not key.isdigit() and key != "BSpace"):
            self._close(self._editor.accept())
        else:
            super().press(key)

    def sheet(self, size: Size, look: Look) -> Sheet:
        return self._with_input([], self._label, size[0], look)

    def _close(self, text: str | None) -> None:
        if not self.done:
            self.done = True
            self._answer(text)

    def __del__(self) -> None:
        self._close(None)


class _Question:
    """Opens a dialog at once, so that the very next key goes to it."""

    def __init__(self, use: Use, client: Client, label: str, initial: str, takes: str) -> None:
        self._sender, self._answers = trio.open_memory_channel[str | None](1)
        self._is_programs_text = initial != plain(initial)
        editor = LineEditor(plain(initial), use.viewer(client).prompt_history)
        use.viewer(client).show(
            _Asking(without_styles(label), editor, takes, self._sender.send_nowait)
        )

    async def answer(self) -> str | None:
        """An answer that began as a program's text, such as a window's name, cannot become code."""
        text = await self._answers.receive()
        return inert(text) if text and self._is_programs_text else text


async def _afterwards(use: Use, client: Client, run: Callable[[Asker], Awaitable[None]]) -> None:
    if use.has("b"):
        use.in_background(run, client)
    else:
        use.under_way()
        await run(use.asker)


@command("command-prompt", ignoring="iT")
async def command_prompt(use: Use) -> None:
    client, found = use.client("t"), use.current()
    if not (use.words or use.has("pI1kN")):
        await use.core("prompt", client)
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

    def ask(at: int) -> _Question:
        initial = use.expand(initials[at], found) if at < len(initials) else ""
        return _Question(use, client, use.expand(labels[at], found), initial, takes)

    first = ask(0)

    async def run(asker: Asker) -> None:
        answers: list[str] = []
        for at in range(len(labels)):
            if (answer := await (ask(at) if at else first).answer()) is None:
                return
            answers.append(answer)
        filled = (
            template.answered(answers)
            if isinstance(template, Script)
            else answered(template, answers)
        )
        await use.run(use.parse(filled), asker)

    await _afterwards(use, client, run)


@command("confirm-before")
async def confirm_before(use: Use) -> None:
    client, script, yes = use.client("t"), use.parse(use.words[0]), use.text("c") or "y"
    use.refuse_if(len(yes) != 1 or not " " <= yes <= "~", "invalid confirm key")
    name = script.printed().partition(" ")[0]
    label = use.expand(use.code("p") or f"Confirm '{name}'? ({yes}/n)", use.current())
    question = _Question(use, client, f"{label} ", "", "character")

    async def run(asker: Asker) -> None:
        if (answer := await question.answer()) == yes or (answer == "\r" and use.has("y")):
            await use.run(script, asker)
        else:
            asker.status = 1

    await _afterwards(use, client, run)


@command("show-prompt-history", ignoring="T")
async def show_prompt_history(use: Use) -> None:
    """Each client has one history, for every kind of prompt."""
    client = use.optional_client("t")
    use.print("History for command:\n")
    for number, line in enumerate(use.viewer(client).prompt_history if client else [], 1):
        use.print(f"{number}: {line}")
    use.print("")


@command("clear-prompt-history", ignoring="T")
async def clear_prompt_history(use: Use) -> None:
    for client in use.registry.all_clients():
        use.viewer(client).prompt_history.clear()
