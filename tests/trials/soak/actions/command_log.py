"""Commands at a shell that has the integration, and what `log`, `output` and `search` say."""

from harness import PROMPT, wait_for, wait_until_equal
from harness.shells import write_rc
from keys import PATIENCE

from muxd.pane.command_log import MAX_COMMANDS

# These are few enough for their output to be in the history still.
_RECENT = 20


class CommandLog:
    """Each action leaves a command running, so that restarts come in the middle of one."""

    def __init__(self, soak):
        self._soak = soak
        write_rc(soak.mux, "bash")
        (self._pane,) = soak.lasting("logged", "bash")
        # The line, the status and the printed word of each command, and of the one that runs.
        self._ended, self._running = [], None
        self.count = 0

    def commands(self):
        soak = self._soak
        terminal = soak.open("logged", **soak.size())
        self._check_log()
        if self._running:
            terminal.enter("")
            self._end()
        for waits in [False] * soak.chance.randrange(4) + [True]:
            wait_for(lambda: self._last_row() == PROMPT, "the prompt", PATIENCE)
            word, status = soak.word(), soak.chance.choice([0, soak.chance.randrange(1, 126)])
            self._running = f"echo {word}; {'read -s; ' * waits}(exit {status})", status, word
            terminal.enter(self._running[0])
            if waits:
                wait_until_equal(self._last_row, word, PATIENCE)
            else:
                self._end()
        self._check_log()
        if self._ended:
            self._check_output(soak.chance.randrange(min(len(self._ended), _RECENT)))
        soak.leave(terminal)
        return f"{self.count} so far"

    def _end(self):
        self._ended = [*self._ended, self._running][-MAX_COMMANDS:]
        self._running = None
        self.count += 1
        self._check_log()

    def _check_log(self):
        """Every command is there once, in its turn, with its status."""
        wanted = [(line, status) for line, status, _ in self._ended]
        wanted += [(self._running[0], None)] if self._running else []
        wait_until_equal(
            lambda: [(row["command"], row["status"]) for row in self._log()],
            wanted[-MAX_COMMANDS:],
            PATIENCE,
        )

    def _check_output(self, age):
        word, id = self._ended[-1 - age][2], self._log()[-2 - age]["id"]
        output = self._soak.ctl("output", id)
        assert output == f"{word}\n", f"command {id} printed {word}, and its output is {output!r}"
        rows = self._soak.mux.json("search", f"^{word}$")
        found = [row["command_id"] for row in rows if row["pane"] == self._pane]
        assert found == [id], f"command {id} printed {word}, and a search gives {rows}"

    def _log(self):
        return self._soak.mux.json("log", self._pane)

    def _last_row(self):
        return self._soak.mux.capture(self._pane).strip().rpartition("\n")[2]
