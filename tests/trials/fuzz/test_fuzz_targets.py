"""Each fuzz target on a few seeded inputs, without atheris. `make fuzz` runs them for long."""

import random
import subprocess
import sys
from pathlib import Path

import grammar
import pytest
from targets import TARGETS, pane_output

PARSERS = [target for target in TARGETS if target is not pane_output]
SLOW = {"prompt": 30, "session_record": 30, "checkpoint": 30}
SLOW |= dict.fromkeys(("saved_state", "web_visits", "far_answers", "shell_marks", "queries"), 25)


@pytest.mark.parametrize("target", PARSERS)
def test_a_parser_keeps_its_promises(target):
    for seed in range(SLOW.get(target.__name__, 100)):
        rng = random.Random(seed)
        target(b"".join(rng.choices(TARGETS[target], k=rng.choice((1, 2, 3, 5, 8, 20, 40)))))


def test_the_engine_survives_output_mixed_with_what_clients_do(tmp_path):
    rng, files = random.Random(0), [tmp_path / str(number) for number in range(6)]
    for file in files:
        file.write_bytes(b"".join(rng.choices(grammar.BYTES, k=160)))
    run = [sys.executable, Path(__file__).with_name("run.py"), "pane_output", "--replay", *files]
    child = subprocess.run(run, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
