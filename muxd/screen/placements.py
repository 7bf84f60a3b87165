"""Where a live screen's images are, and how they follow its text.

The engine has a store of images, but leaves it out of every snapshot. So they are kept here, by
the numbers of their lines, which a copy of the screen and the next server count in the same way.

There are two kinds. One of kitty's lies over or under the text, and only a command or a clear
removes it. A sixel or an iTerm2 image is inline: it takes the place of text, and printing or
erasing removes it cell by cell. To see that, its cells are given the engine's "protected" flag,
which is invisible, and which both printing and erasing clear.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from muxd.screen.engine import Terminal
from muxd.screen.memory import RawRow
from muxd.screen.placed_image import PLACEHOLDER, Ids, Images, PlacedImage, ScaledImage
from muxd.screen.scrolls import Scroll, next_stretch

PROTECTED = 44  # the flag's bit in a cell
_AS_DIGIT = bytes(ord("0") + (byte >> PROTECTED % 8 & 1) for byte in range(256))
_PLACEHOLDER = PLACEHOLDER.encode()
_ERASE_ALTERNATE = (b"\x1b[?1049", b"\x1b[?1047l")


@dataclass(eq=False)
class Placement:
    """`placed.y` is the number of a line, or on the alternate screen of a row.

    The cells of an inline one are flagged from its row `flagged_from` on, once that is set.
    """

    placed: PlacedImage
    ids: Ids
    is_inline: bool
    on_alternate: bool
    flagged_from: int | None = None


class Placements:
    """One screen's placements, oldest first. `changed` is called when any come or go.

    No image or placeholder of the primary screen is in the line `end_line`, or below it.
    """

    def __init__(self, terminal: Terminal, scrolled: int, changed: Callable[[], None]) -> None:
        self._terminal = terminal
        self.changed = changed
        self.all: list[Placement] = []
        self.virtual: dict[Ids, ScaledImage] = {}
        self.end_line = 0
        self.alternate_has_any = False
        self._alternate = terminal.alternate
        # The number of the screen's top row, and those placements that are not above it.
        self.top = 0 if self._alternate else scrolled
        self.on_screen: list[Placement] = []
        self._oldest_end = 0
        # Set while the text has moved and they have yet to, so that their lines mean nothing.
        self.is_moving = False

    def has_any_from(self, line: int) -> bool:
        """Whether an image may be on the screen, or in the history from this line on."""
        return self.alternate_has_any if self._alternate else self.end_line > line

    def add(self, scaled: ScaledImage, ids: Ids, is_inline: bool) -> Placement:
        """At the cursor. Call `flag_cells` once the cells under an inline one have been erased."""
        x, y = self._terminal.cursor
        placed = PlacedImage.whole(scaled, x, self.top + y)
        for older in self.on_screen if is_inline else ():
            if older.is_inline and older.placed.y < placed.end and older.placed.end > placed.y:
                older.placed = _without(older.placed, placed)
        self.all.append(placement := Placement(placed, ids, is_inline, self._alternate))
        self.remove(_is_erased)
        self.reindex()
        return placement

    def add_virtual(self, scaled: ScaledImage, ids: Ids) -> None:
        self.virtual.pop(ids, None)
        self.virtual[ids] = scaled
        self.expect_placeholders()
        self.changed()

    def remove(self, is_chosen: Callable[[Placement], bool]) -> list[Placement]:
        if removed := list(filter(is_chosen, self.all)):
            gone = set(removed)
            self.all = [each for each in self.all if each not in gone]
            self.reindex()
        return removed

    def reindex(self) -> None:
        """Call after changing `all`, or moving any of them."""
        self.on_screen = [each for each in self.of_this_screen() if each.placed.end > self.top]
        ends = [each.placed.end for each in self.all if not each.on_alternate]
        self.end_line = max([self.end_line, *ends])
        self._oldest_end = min(ends, default=self.end_line)
        self.alternate_has_any |= len(ends) < len(self.all)
        self.changed()

    def erase_screen(self) -> None:
        for each in self.on_screen:
            each.placed = each.placed.only_in(each.placed.y, self.top)
        self.remove(_is_erased)
        if not self._alternate:
            self.end_line = min(self.end_line, self.top)
        self.changed()

    def images(self, with_history: bool) -> Images:
        self.update()
        chosen = self.of_this_screen() if with_history else self.on_screen
        ordered = sorted(chosen, key=lambda each: (each.placed.scaled.z, each.ids[0]))
        return Images(tuple(each.placed.moved(0, -self.top) for each in ordered), {**self.virtual})

    def update(self) -> None:
        """Take out of the inline images what has been printed over or erased."""
        self._read_flags(self.on_screen)
        if any(map(_is_erased, self.on_screen)):
            self.remove(_is_erased)

    # Following the text

    def following(self, data: bytes) -> Iterator[bytes]:
        """The output in parts. Feed each, and call `scrolled_to`, before asking for the next."""
        if any(sequence in data for sequence in _ERASE_ALTERNATE):
            self.remove(lambda each: each.on_alternate)
            self.alternate_has_any = False
        at = 0
        while self.on_screen and at < len(data):
            end, scroll = next_stretch(data, at, self._terminal)
            top = self.top
            self.is_moving = scroll is not None
            yield data[at:end]
            self.is_moving = False
            if scroll:
                self._move(scroll(), top)
            at = end
        yield data[at:]
        if _PLACEHOLDER in data:
            self.expect_placeholders()

    def scrolled_to(self, scrolled: int, alternate: bool) -> None:
        top = 0 if alternate else scrolled
        has_scrolled = top != self.top
        self.top = top
        if alternate != self._alternate:
            self._alternate = alternate
            self.reindex()
        if self.is_moving:
            return
        if has_scrolled:
            self._let_go_of_history()
        if self.all and not alternate:
            first = top - self._terminal.history
            if self._oldest_end <= first:
                self.remove(lambda each: each.placed.end <= first and not each.on_alternate)

    def stop_reading_flags(self) -> None:
        """A reflow drops the flags of empty cells. Call `flag_cells` after it."""
        self.update()
        for each in self.all:
            each.flagged_from = None

    def flag_cells(self) -> None:
        """Flag what is on the screen of the inline images that have no flags yet."""
        for each in self.on_screen:
            if each.is_inline and each.flagged_from is None:
                placed = each.placed
                each.flagged_from = max(self.top - placed.y, 0)
                for index, row in self._rows_of(placed, each.flagged_from):
                    cells, bits = row.cells, placed.cells[index]
                    for x in range(placed.x, min(placed.x + bits.bit_length(), len(cells))):
                        cells[x] |= (bits >> x - placed.x & 1) << PROTECTED

    def _read_flags(self, placements: list[Placement]) -> None:
        for each in placements:
            if each.flagged_from is None:
                continue
            placed = each.placed
            cells = list(placed.cells)
            for index, row in self._rows_of(placed, each.flagged_from):
                digits = bytes(row.cells)[PROTECTED // 8 :: 8].translate(_AS_DIGIT)
                flags = int(digits[::-1], 2)
                # What is beyond the pane's edge stays, unless all the rest of its row has gone.
                is_erased = placed.x < len(digits) and not cells[index] & flags >> placed.x
                cells[index] &= 0 if is_erased else (flags | -1 << len(digits)) >> placed.x
            each.placed = placed._replace(cells=tuple(cells))
            each.flagged_from = max(each.flagged_from, self.top - placed.y)

    def _rows_of(self, placed: PlacedImage, start: int) -> Iterator[tuple[int, RawRow]]:
        terminal, y = self._terminal, placed.y - self.top
        first, stop = max(start, -terminal.history - y), min(len(placed.cells), terminal.rows - y)
        for index in range(first, stop):
            if placed.cells[index]:
                yield index, RawRow(terminal, y + index)

    def _let_go_of_history(self) -> None:
        """Those that have left the screen can change no more, so their flags are read once more."""
        if left := [each for each in self.on_screen if each.placed.end <= self.top]:
            self._read_flags(left)
            self.on_screen = [each for each in self.on_screen if each.placed.end > self.top]

    def _move(self, scroll: Scroll, old_top: int) -> None:
        """As in kitty, only what is wholly in the region moves, and not for an inserted line."""
        rows, cols, distance, is_insertion = scroll
        into_history, last_row = self.top - old_top, self._terminal.rows - 1
        has_moved = False
        for each in self.on_screen if distance else ():
            before = placed = each.placed
            start, stop = old_top + rows.start, old_top + rows.stop
            showing = [y for y, bits in enumerate(placed.cells, placed.y) if bits] or [old_top]
            first, last = max(showing[0] - old_top, 0), min(showing[-1] - old_top, last_row)
            is_inside = first in rows and last in rows and placed.x in cols
            if is_inside and (each.is_inline or not is_insertion):
                if distance > 0:
                    placed = placed.only_in(start, stop - distance)
                elif not into_history:
                    placed = placed.only_in(start - distance, placed.end)
                placed = placed.moved(0, distance)
            each.placed = placed.moved(0, into_history) if into_history else placed
            has_moved |= each.placed != before
        self._let_go_of_history()
        if has_moved:
            self.remove(_is_erased)
            self.reindex()

    def expect_placeholders(self) -> None:
        """They may be anywhere on the screen, and are found only when it is drawn."""
        if self._alternate:
            self.alternate_has_any = True
        else:
            self.end_line = max(self.end_line, self.top + self._terminal.rows)

    def of_this_screen(self) -> list[Placement]:
        return [each for each in self.all if each.on_alternate == self._alternate]


def _is_erased(placement: Placement) -> bool:
    return not any(placement.placed.cells)


def _without(placed: PlacedImage, other: PlacedImage) -> PlacedImage:
    """Less the cells of a whole image that is printed over it."""
    covered = other.cells[0] << other.x >> placed.x
    rows = enumerate(placed.cells, placed.y)
    cells = (bits & ~covered if other.y <= y < other.end else bits for y, bits in rows)
    return placed._replace(cells=tuple(cells))
