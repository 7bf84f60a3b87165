"""Rows that are formatted in bulk, or taken from the kept text, are those that their cells give."""

import random

import pytest
from harness.offline import OfflinePane

from muxd.frontends.tmux.attributes import change, with_attributes
from muxd.screen import history_text
from muxd.screen.capturing import Form, capture
from muxd.screen.line import Line
from muxd.screen.steps import at_once
from muxd.screen.style import sgr
from muxd.screen.whole_text import keep_text, passages_of

ASCII = ["plain", " ", "  ", "x" * 50, "\r\n", "\r\n", "\r\n\r\n"]
STYLES = ["\x1b[31mred\x1b[m", "\x1b[1;38;2;1;2;3mbold \x1b[22;92mgreen\x1b[m", "\x1b[3m m\x1b[m"]
HARD = ["日本", "e\u0301", "👩‍🔬", "\t", "\x1b[44m \x1b[K\x1b[m", "\x1b[7ma\x1b[3Cb\x1b[m"]
HARD += [
    "\x1b]8;;http://a.test\alink\x1b]8;;\a",
    "\x1b[4:3;58;5;9mcurly\x1b[m",
    "\r\n\x1b[41m\x1b[K\x1b[m\r\n",
]
FORMS = [Form(), Form(Line.painted, lambda _, new: sgr(new)), Form(with_attributes, change)]


def expected(screen, first, stop, form):
    grid = at_once(screen.copy()).primary()
    lines = grid.lines(max(grid.history + first, 0), grid.history + stop, tabs=form.has_tabs)
    text = "".join(form.write(line) + "\n" * (not (form.joins and line.wrapped)) for line in lines)
    return [each if form.keeps_blanks else each.rstrip(" ") for each in text.split("\n")]


@pytest.mark.parametrize("seed", range(24))
def test_every_form_of_any_rows(seed):
    chance = random.Random(seed)
    pieces = [ASCII, ASCII + STYLES, ASCII + STYLES + HARD][seed % 3]
    pane = OfflinePane(chance.choice([37, 80, 200]), 10, history=10_000)
    screen = pane.print("".join(chance.choices(pieces, k=6000))).screen
    if seed % 4 == 3:
        pane.print("\x1b[?1049hother")
    for _ in range(6):
        form = Form(*chance.choice(FORMS)[:2], *(chance.random() < 0.4 for _ in range(3)))
        if seed % 3 == 2 and not form.change:  # a cell with only a background is no written blank
            form = form._replace(keeps_blanks=False)
        first, stop = -chance.choice([50, 1100, 10**6]), -chance.choice([0, 0, 7])
        written = b"".join(at_once(capture(screen, first, stop, form)).history).decode().split("\n")
        written[-1] = written[-1] if form.keeps_blanks else written[-1].rstrip(" ")
        assert written == expected(screen, first, stop, form), form[2:]


@pytest.mark.parametrize("seed", range(12))
def test_the_kept_text_follows_output_resizes_erasures_and_a_full_history(seed, monkeypatch):
    monkeypatch.setattr(history_text, "CELLS_A_STEP", 5000)
    chance = random.Random(seed)
    pane = OfflinePane(60, 10, history=300)
    screen = pane.screen
    for _ in range(25):
        pane.print("".join(chance.choices([*ASCII, "日本"], k=chance.choice([3, 300, 4000]))))
        steps = iter(range(chance.choice([0, 2, 999])))
        at_once(keep_text(screen, lambda steps=steps: next(steps, None) is None))
        event = chance.choice(["", "", "\x1b[3J", "\x1b[?1049h"])
        pane.print(event)
        if chance.random() < 0.3:
            screen.resize(chance.choice([screen.cols, 45, 130]), chance.randint(3, 30))
        passages = at_once(passages_of(screen))
        grid = at_once(screen.copy()).primary()
        text = grid.text_of_rows(0, grid.history + grid.rows)
        kept = b"".join(each.data for each in passages).decode()
        assert kept.rstrip().split("\n") == [line.rstrip(" ") for line in text.rstrip().split("\n")]
        numbers, oldest = grid.line_numbers(), grid.scrolled - grid.history
        assert [each.line for each in passages] == [
            numbers.line_at(each.row - oldest) for each in passages
        ]
        pane.print("\x1b[?1049l" * screen.alternate + "\r\n")
