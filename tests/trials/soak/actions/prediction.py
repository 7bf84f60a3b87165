"""Typing over a link that is slow enough for muxctl to predict the echo."""

import time

from harness import wait_for, wait_until_equal
from keys import PATIENCE

_DELAY = 0.04
_CLEAR = "\x1b[H\x1b[2J"


class Prediction:
    """Every far terminal shares the slow link meanwhile. `guesses` counts those that were seen."""

    def __init__(self, soak):
        self._soak, self.guesses = soak, 0
        (self._pane,) = soak.recorders("slow", words=["editor"])

    def predicted_echo(self):
        soak, network = self._soak, self._soak.far.network
        # The recorder echoes this. A new line would not do: with no prompt and on the last row, it
        # looks just like the old one, where muxd may have stopped trusting echoes.
        soak.ctl("send", self._pane, _CLEAR)
        terminal, typed = soak.open("slow", is_far=True), [_CLEAR]
        is_cut = soak.chance.random() < 0.5
        words = soak.word(), soak.word()

        def press(keys):
            for key in keys:
                typed.append(key)
                terminal.type(key)
                time.sleep(0.02)
                self.guesses += bool(_underlined(terminal))

        def has_guessed():
            before = self.guesses
            press("abcdefghij" * 2)
            time.sleep(0.6)  # if the server has lost track of the keys, it catches up in a pause
            return self.guesses > before

        network.delay = _DELAY
        wait_for(has_guessed, "a key to be predicted", PATIENCE)
        if is_cut:
            with network.cut():
                press(words[0])
        press(words[1])
        soak.keys.check("predicted echo", {self._pane: "".join(typed).encode()})
        wait_until_equal(
            lambda: (terminal.text, _underlined(terminal)),
            lambda: (soak.mux.capture(self._pane).rstrip("\n"), ""),
            PATIENCE,
        )
        network.delay = 0.0
        soak.leave(terminal)
        return f"{len(typed) - 1} keys" + ", and a cut" * is_cut


def _underlined(terminal):
    """A guess is underlined until its echo comes."""
    return "".join(cell.data for row in terminal.screen.cells() for cell in row if cell.underscore)
