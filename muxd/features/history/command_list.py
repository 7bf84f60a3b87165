"""The list of logged commands, newest first, above the output of the selected one."""

import shlex
import time

from muxd.base.tasks import Tasks
from muxd.clients.viewer import Viewer
from muxd.features.history.logged import Logged, commands_in, panes_in
from muxd.input.actions import typed
from muxd.input.chooser import Chooser
from muxd.model.layout import Size
from muxd.operations.call import Call
from muxd.pane.commands.output import CommandOutput
from muxd.pane.status import DONE, ERROR, WORKING
from muxd.screen.line import Line, line_of
from muxd.screen.style import BOLD, FAINT, Style
from muxd.view.scene import Look, Sheet
from muxproto.text import duration, exact_duration, printable, shortened, unit_of
from muxproto.ui.entries import sign
from muxproto.ui.listing import Choice, Listing

# The newest of all panes' commands that are listed.
_MOST = 2000
_MOST_PREVIEWED = 200
_FAINT = Style(flags=FAINT)
_KEYS = ("Enter shows", "C-y copies", "C-o pipes", "C-r reruns")


class CommandList(Chooser):
    """Of the client's pane, or of every pane. `call` stands for the client's user."""

    def __init__(self, call: Call, viewer: Viewer, tasks: Tasks, is_everywhere: bool) -> None:
        self._call = call
        self._viewer = viewer
        self._tasks = tasks
        self._pane = viewer.client.pane.id
        self._is_everywhere = is_everywhere
        self._made_from: object = None
        self._due = 0.0
        self._made: list[Choice] = []
        self._logged: dict[str, Logged] = {}
        # The output that is previewed, what that was read from, and whether more is being read.
        self._output: tuple[str, CommandOutput] | None = None
        self._read_from: object = None
        self._is_reading = False
        super().__init__(Listing("", self._choices, ""))

    def press(self, key: str) -> None:
        id = self._listing.selection.id
        if key == "Tab":
            self._is_everywhere = not self._is_everywhere
        elif key in ("C-y", "C-o", "C-r"):
            self.done = bool(id)
            self.actions += map(typed, _lines_for(key, self._logged[id]) if id else ())
        elif key != "Enter" or id:
            super().press(key)

    def progress(self) -> dict[str, object]:
        return super().progress() | {"is_everywhere": self._is_everywhere}

    def take_up(self, progress: dict[str, object]) -> None:
        self._is_everywhere = bool(progress["is_everywhere"])
        super().take_up(progress)

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        sheets = super().sheets(size, look)
        look.changes_at(self._due)
        return sheets

    def _choices(self) -> list[Choice]:
        panes = panes_in(self._call, None)
        panes = {
            pane: panes[pane] for pane in panes if self._is_everywhere or pane.id == self._pane
        }
        logs = [
            (pane.log.commands[-1].id, len(pane.log.running)) for pane in panes if pane.log.commands
        ]
        if (self._is_everywhere, logs) != self._made_from or time.monotonic() >= self._due:
            self._made_from = self._is_everywhere, logs
            newest = commands_in(panes)[: -_MOST - 1 : -1]
            self._logged = {str(each.command.id): each for each in newest}
            now = time.time()
            self._made = [self._choice(each, now) for each in newest]
            is_running = any(pane.log.running for pane in panes)
            youngest = now - newest[0].command.started if newest else 0
            self._due = time.monotonic() + (1 if is_running else min(unit_of(youngest)[0], 60))
        return self._made

    def _choice(self, logged: Logged, now: float) -> Choice:
        command = logged.command
        state = WORKING if command.is_running else ERROR if command.status else DONE
        mark = sign(state, state == DONE and command.status is None)
        place = shortened(f"{logged.session} {logged.pane.id}", 16).ljust(18) * self._is_everywhere
        line = (
            command.line.replace("\n", " ↵ ") or f"({'hidden' if command.is_hidden else 'unknown'})"
        )
        text = (
            f"{mark} {command.status or '':<3} {duration(now - command.started):>3} ago "
            f"{exact_duration(command.duration):>6}  {place}{line}"
        )
        id = str(command.id)
        return Choice(id, text, ["output", id, "--show"], preview=logged.pane.id)

    def _unselected(self, choice: Choice, text: str, look: Look) -> Line:
        line = line_of(text)
        if not self._logged[choice.id].command.status:
            return line
        return line.overlaid(0, line_of(text[:6], Style(1, flags=BOLD)))

    def _why_empty(self) -> str:
        if self._made:
            return super()._why_empty()
        return "no command has run" + " in this pane: Tab lists all panes" * (
            not self._is_everywhere
        )

    def _label(self, cols: int) -> str:
        keys = [*_KEYS, "Tab here" if self._is_everywhere else "Tab all"]
        while len(label := f"{', '.join(keys)}; filter: ") + 10 > cols and len(keys) > 1:
            keys.pop()
        return label

    def _preview(self, cols: int, rows: int, look: Look) -> list[Line]:
        id = self._listing.selection.id
        command, pane, _ = logged = self._logged[id]
        source = id, command.is_running and pane.ring.end
        if source != self._read_from and not self._is_reading:
            self._read_from = source
            self._is_reading = True
            self._tasks.start("a preview", lambda: self._read(id, logged))
        heading = line_of(shortened(f"#{id} in {command.cwd}", cols), _FAINT)
        if self._output is None or self._output[0] != id:
            return [heading]
        text, loss = self._output[1]
        lines = [line_of(shortened(each.expandtabs(), cols)) for each in text.splitlines()]
        if loss or not lines:
            lines.insert(0, line_of(f"({printable(loss) or 'no output'})", _FAINT))
        return [heading, *lines[-(rows - 1) :]]

    async def _read(self, id: str, logged: Logged) -> None:
        try:
            output = await logged.output()
            end = output.text.rsplit("\n", _MOST_PREVIEWED)[-_MOST_PREVIEWED:]
            self._output = id, output._replace(text="\n".join(end))
        finally:
            self._is_reading = False
        if not self.done:
            self._viewer.refresh()


def _lines_for(key: str, logged: Logged) -> list[str]:
    id = str(logged.command.id)
    if key == "C-r":
        return [f"switch {logged.pane.id}", f"rerun {id}"]
    asking = ["prompt", "--label", "Pipe the output to:", "--", "output", id, "--pipe"]
    return [shlex.join(asking) if key == "C-o" else f"output {id} --copy"]
