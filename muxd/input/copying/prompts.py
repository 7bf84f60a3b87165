"""Finds a shell's prompts, and the output between them, by the marks of OSC 133."""

from muxd.input.copying.selection import Region
from muxd.input.copying.text import Spot, Text
from muxd.screen.steps import Steps
from muxproto.wire.errors import NotFound


def to_prompt(text: Text, spot: Spot, step: int) -> Steps[Spot]:
    """The start of the next prompt, or with a step of -1 of the one before this row."""
    y = yield from _prompt_from(text, spot.y + step, step)
    return spot if y is None else Spot(y, 0)


def to_output(text: Text, spot: Spot, step: int) -> Steps[Spot]:
    """The start of the next command's output, or with a step of -1 of the one before this row."""
    prompt = yield from _prompt_from(text, spot.y, -1)
    prompt = (yield from _prompt_from(text, spot.y, 1)) if prompt is None else prompt
    while prompt is not None:
        first = yield from _output_from(text, prompt, len(text.rows))
        if first in text.rows and (first - spot.y) * step > 0:
            return Spot(first, 0)
        prompt = yield from _prompt_from(text, prompt + step, step)
    return spot


def _output_from(text: Text, prompt: int, end: int) -> Steps[int]:
    first = prompt + 1
    while first < end and (text.wraps(first - 1) or not text.starts_with_output(first)):
        first += 1
        yield None
    return first


def last_output(text: Text, spot: Spot) -> Steps[str]:
    """What the command at this spot printed, or if that is nothing, the last one that did print."""
    top = yield from _prompt_from(text, spot.y, -1)
    if top is None:
        raise NotFound("no prompt is marked here: have the shell send OSC 133, as in copy-mode.md")
    end = (yield from _prompt_from(text, top + 1, 1)) or len(text.rows)
    while top is not None:
        first = yield from _output_from(text, top, end)
        output = yield from Region(Spot(first, 0), Spot(end - 1, text.cols)).read(text)
        if output.strip():
            return output.rstrip("\n")
        end, top = top, (yield from _prompt_from(text, top - 1, -1))
    raise NotFound("no command has printed anything here")


def _prompt_from(text: Text, y: int, step: int) -> Steps[int | None]:
    while y in text.rows:
        if text.starts_prompt(y):
            return y
        y += step
        yield None
    return None
