"""Random commands, against what tmux 3.6a answered. `differential.py --record` writes the file."""

import json
from pathlib import Path

import pytest
from compat.scripts import TREE
from harness.mux import MUXD

from muxctl import Client

RECORDED = json.loads(Path(__file__).with_name("answers.json").read_text())


@pytest.mark.parametrize("seed", RECORDED)
def test_status_output_and_tree_are_those_of_tmux(mux, seed):
    started = mux.spawn([MUXD, "--daemon", "--tmux", "--tmux-file=/dev/null"])
    assert started.wait() == 0
    with Client(mux.socket) as client:
        errors, tree = [], None
        client.on_notice = lambda text: errors.append(f"{text}\n")
        for words, status, stdout, stderr, changed in RECORDED[seed]:
            errors.clear()
            done = client.tmux(*words)
            assert (done.status, done.output, "".join(errors)) == (status, stdout, stderr), words
            tree = tree if changed is None else changed
            assert client.tmux(*TREE).output == tree, words
