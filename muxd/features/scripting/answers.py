"""Reads what a pane has shown since a mark, and waits for the answer to some input.

This reads the screen and not the bytes, since a line editor draws its prompt again for each key.
"""

import math

import trio

from muxd.base.pattern import Pattern
from muxd.pane.output_watcher import screen_text
from muxd.pane.pane import Pane
from muxd.pane.plain import readable
from muxd.pane.slices import run_in_slices
from muxd.pane.waiting import MAX_OVERLAP, has_paused
from muxd.screen import excerpts
from muxd.screen.excerpts import Excerpt
from muxd.screen.export import without_padding
from muxd.screen.numbering import Position
from muxproto.wire.errors import Refused, UsageError

# A flood is searched at most this often, so that the program keeps most of the time.
_TURN_SECONDS = 0.002
# No signal tells that a program has read its input, if it prints nothing for that.
_UNREAD_SECONDS = 0.02


async def since(pane: Pane, mark: int) -> Excerpt:
    """A full-screen program has no lines that follow others, so its whole screen is given."""
    await pane.until_current()
    ring = pane.ring
    if not 0 <= mark <= ring.end:
        raise UsageError(f"{mark} is no mark of {pane.id}: take one from 'send --mark'")
    if mark == ring.end:
        return Excerpt("")
    if pane.screen.alternate:
        return Excerpt(without_padding(screen_text(pane)).rstrip("\n") + "\n")
    if start := pane.log.marks.get(mark):
        return await run_in_slices(excerpts.read(pane.screen, start))
    # The mark is old, or was taken on the alternate screen, and only the bytes are left to go by.
    first = pane.output.cut_from(ring.start) if mark < ring.start else mark
    return Excerpt(readable(ring.read(first, ring.end)), mark >= ring.start)


async def answer(pane: Pane, mark: int, typed: str, pattern: Pattern) -> Excerpt:
    """Waits until the pattern matches what has come since the mark, but for the echo of `typed`."""
    start = pane.log.marks.get(mark)
    searched = ""
    while True:
        await pane.until_current()
        seen_up_to, has_ended = pane.ring.end, pane.has_ended
        is_read = not pane.input.is_unread
        if start is None or pane.screen.alternate:
            text = _without_echo((await since(pane, mark)).text, typed if start is None else "")
        else:
            end = excerpts.end_of_text(pane.screen)
            new = (await run_in_slices(excerpts.read(pane.screen, start, end))).text
            text = searched + (new if searched else _without_echo(new, typed))
            if len(text) > 2 * MAX_OVERLAP and (lines := text.rpartition("\n")[0]):
                searched, start = lines[-MAX_OVERLAP:] + "\n", Position(end.line)
        found = pattern.search(text, bool(searched)) if is_read and text else None
        patience = math.inf if is_read else _UNREAD_SECONDS
        if found and found.end() == len(text) and pattern.looks_ahead and not has_paused(pane):
            found, patience = None, _UNREAD_SECONDS  # more may yet come on that line
        if found:
            whole = await since(pane, mark)
            return (
                whole
                if pane.screen.alternate
                else whole._replace(text=_without_echo(whole.text, typed))
            )
        if has_ended:
            problem = f"{pane.id} ended without printing {pattern.shown}"
            raise Refused(problem).with_detail(screen_text(pane))
        if pane.ring.end - seen_up_to or len(text) > MAX_OVERLAP:
            await trio.sleep(_TURN_SECONDS)
        if pane.ring.end == seen_up_to:
            with trio.move_on_after(patience):
                await pane.more_output()


def _without_echo(text: str, typed: str) -> str:
    """Until the echo's first line is whole, nothing has come. Later ones may follow a prompt.

    Blanks are not compared, since a line editor may break a long line where it likes.
    """
    echo = [line.strip() for line in typed.splitlines() if line.strip()]
    # A whole line may be echoed beside a prompt. A key or two may well be part of the answer.
    is_entered = "\n" in typed or "\r" in typed
    lines = text.split("\n")
    awaited = "".join(echo[0].split()) if echo else ""
    while awaited and lines:
        shown = "".join(lines[0].split())
        if len(lines) == 1:
            if awaited.startswith(shown):
                return ""
            return lines[0].removeprefix(echo[0]) if shown.startswith(awaited) else lines[0]
        if not ((is_entered and awaited in shown) or (shown and awaited.startswith(shown))):
            return "\n".join(lines)
        awaited = awaited[len(shown) :]
        del lines[0]
    later = echo[:0:-1]
    kept = []
    for line in lines[:-1]:
        if later and line.endswith(later[-1]):
            later.pop()
        else:
            kept.append(line)
    return "\n".join([*kept, lines[-1]])
