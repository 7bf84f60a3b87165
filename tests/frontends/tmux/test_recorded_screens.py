"""Scenes and control mode, against tmux 3.6a's recordings. See screens.py and control_mode.py."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from harness import wait_for
from harness.dialect import MUXD_TMUX
from harness.scenes import SCENES
from harness.stage import Stage, difference
from harness.terminal_apps import SET_UP, STEPS, conversation

SCREENS = json.loads(Path(__file__).with_name("screens.json").read_text())
CONVERSATIONS = json.loads(Path(__file__).with_name("conversations.json").read_text())


@pytest.mark.parametrize("name", SCREENS)
def test_the_screen_is_that_of_tmux_after_every_step(mux, name):
    scene = SCENES[name]

    def expect(wanted, step):
        wait_for(
            lambda: stage.screen() == wanted,
            lambda: "\n".join(
                [f"tmux's screen after {step!r}", *difference(wanted, stage.screen())]
            ),
        )

    with Stage(scene, [MUXD_TMUX], mux.environment(), mux.home) as stage:
        expect(SCREENS[name][0], "the start")
        for step, (before, wanted) in zip(scene.steps, pairwise(SCREENS[name]), strict=True):
            stage.take(step, is_unseen=wanted == before)
            expect(wanted, step)


@pytest.mark.parametrize("name", STEPS)
def test_a_terminal_in_control_mode_gets_the_answers_of_tmux(tmux, name):
    def wait_until_shown(text, pane="%1"):
        wait_for(lambda: text in tmux("capturep", "-pt", pane), repr(text))

    tmux(*SET_UP)
    wait_until_shown("red", "%0")
    wait_until_shown("ready")
    answers = conversation(tmux.control("attach"), STEPS[name], wait_until_shown)
    for step, found, wanted in zip(STEPS[name], answers, CONVERSATIONS[name], strict=True):
        assert found == wanted, step
