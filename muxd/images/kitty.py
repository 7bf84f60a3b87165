"""kitty's graphics protocol, as a program speaks it to a pane.

The specification is https://sw.kovidgoyal.net/kitty/graphics-protocol/. An image's data must come
in the commands themselves: reading the file that a program names would tell it what exists.
"""

import re
import time
from collections.abc import Callable
from functools import partial
from itertools import count

from muxd.base.image_file import BadImage, Box, Encoding, ImageFile, Pixels, check_size
from muxd.images import checks
from muxd.images.store import ImageStore, Named, new_file
from muxd.screen.placed_image import Ids, PlacedImage, ScaledImage
from muxd.screen.steps import Steps

_KEY = re.compile(rb"([a-zA-Z])=(?:(-?\d{1,10})|([a-zA-Z]))")
_LETTER_KEYS = "adot"
_FORMATS = {24: "rgb", 32: "rgba", 100: "png"}
_SENDS_DATA = ("t", "T", "q")
_ANIMATES = ("f", "a", "c")
# A query is answered no sooner than kitty does by default. icat asks before it has put the terminal
# in raw mode, and loses an answer that comes first.
_QUERY_SECONDS = 0.003
# Ids that muxd picks start here, clear of those that programs count up to.
_FIRST_OWN_ID = 1 << 30


class Keys:
    """The keys of one command. A number that is not given is 0."""

    def __init__(self, text: bytes) -> None:
        self.given: dict[str, int | str] = {}
        self.is_valid = True
        for pair in filter(None, text.split(b",")):
            found = _KEY.fullmatch(pair)
            if found and (found[1].decode() in _LETTER_KEYS) == bool(found[3]):
                self.given[found[1].decode()] = int(found[2]) if found[2] else found[3].decode()
            else:
                self.is_valid = False

    def __getitem__(self, key: str) -> int:
        number = int(self.given.get(key, 0))
        return min(max(number, -(1 << 31) if key == "z" else 0), (1 << 32) - 1)

    def letter(self, key: str, default: str) -> str:
        return str(self.given.get(key, default))

    @property
    def action(self) -> str:
        return self.letter("a", "t")


class _Command:
    """A command and its data so far, which may come in several chunks."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self.id = keys["i"]
        self.failure: BadImage | None = None
        self.data: checks.Base64Reader | None = None

    def is_continued_by(self, chunk: Keys, is_adjacent: bool) -> bool:
        """Some programs repeat keys in each chunk, but so does one that is run again."""
        repeated = {key: value for key, value in chunk.given.items() if key not in "mq"}
        if repeated.items() <= {("a", self.keys.action)}:
            return True
        return is_adjacent and repeated.items() <= self.keys.given.items()


class KittyProtocol:
    """Carries out one pane's commands. `refused` hears of failures that the program does not."""

    def __init__(self, store: ImageStore, refused: Callable[[BadImage], None]) -> None:
        self._store = store
        self._refused = refused
        self._command: _Command | None = None
        self._has_more = False

    @property
    def is_mid_image(self) -> bool:
        return self._command is not None

    def begin(self, control: bytes, is_adjacent: bool) -> None:
        """A string starts. It `is_adjacent` if nothing else was printed since the last."""
        command = self._command
        if command and control == b"m=1":  # nearly all are this
            self._has_more = True
            return
        keys = Keys(control)
        self._has_more = bool(keys["m"])
        if command and command.is_continued_by(keys, is_adjacent):
            command.keys.given["q"] = keys["q"] or command.keys["q"]
            return
        self._command = command = _Command(keys)
        try:
            _check(keys)
            if keys.action in _SENDS_DATA:
                command.data = checks.Base64Reader(new_file())
        except BadImage as failure:
            command.failure = failure.with_traceback(None)

    def take(self, text: bytes) -> None:
        if (command := self._command) and command.data:
            try:
                command.data.take(text)
            except BadImage as failure:
                command.data = None
                command.failure = BadImage(str(failure), failure.code)

    def abandon(self) -> None:
        self._command = None

    def end(self) -> Steps[bytes] | None:
        """If that was a command's last chunk: its job, which returns the moves of the cursor."""
        if self._has_more or (command := self._command) is None:
            return None
        self._command = None
        return self._carry_out(command)

    def _carry_out(self, command: _Command) -> Steps[bytes]:
        moves = b""
        if command.keys.action == "q":
            yield from checks.in_a_thread(partial(time.sleep, _QUERY_SECONDS))
        if failure := command.failure:
            self._answer(command, failure)
            return moves
        try:
            if command.data:
                image = yield from _checked(command.data.finish(), command.keys)
                moves = self._keep(command, image)
            elif command.keys.action == "p":
                moves = self._place(command, self._named(command))
            elif command.keys.action == "d":
                self._delete(command)
                return moves
        except BadImage as error:
            self._answer(command, error)
        else:
            self._answer(command, None)
        return moves

    def _answer(self, command: _Command, failure: BadImage | None) -> None:
        keys = command.keys
        if keys.action == "a":
            return  # kitty answers none of these, so a program would leave the answer to its shell
        if (command.id or keys["I"]) and keys["q"] < (2 if failure else 1):
            names = {"i": command.id, "I": keys["I"], "p": keys["p"]}
            about = ",".join(f"{key}={value}" for key, value in names.items() if value)
            message = f"{failure.code}:{failure}" if failure else "OK"
            self._store.screen.reply(f"\x1b_G{about};{message}\x1b\\".encode())
        elif failure and keys.action in ("t", "T"):
            is_rest_of_a_cut_image = keys.given.keys() <= set("amq")
            if not is_rest_of_a_cut_image:
                self._refused(failure)

    def _keep(self, command: _Command, image: ImageFile) -> bytes:
        keys, store = command.keys, self._store
        if keys.action == "q":
            return b""
        if keys["I"]:
            command.id = next(id for id in count(_FIRST_OWN_ID) if id not in store.named)
        if command.id:
            store.name(command.id, Named(image, keys["I"]))
        return self._place(command, image) if keys.action == "T" else b""

    def _named(self, command: _Command) -> ImageFile:
        command.id = self._id_in(command.keys)
        if command.id not in self._store.named:
            raise BadImage("there is no such image", "ENOENT")
        return self._store.named[command.id].image

    def _id_in(self, keys: Keys) -> int:
        """A number stands for the newest image that has it."""
        newest_first = reversed(self._store.named.items())
        numbered = (id for id, named in newest_first if named.number == keys["I"])
        return next(numbered, 0) if keys["I"] else keys["i"]

    def _place(self, command: _Command, image: ImageFile) -> bytes:
        keys, store = command.keys, self._store
        ids = (command.id, keys["p"] if command.id else 0)
        scaled = _scaled(image, keys, store.screen.cell)
        if keys["U"]:
            if command.id:  # or no placeholder could name it
                store.place_virtually(scaled, ids)
            return b""
        store.place(scaled, ids)
        return b"" if keys["C"] else store.moves_past(scaled, erases=False)

    def _delete(self, command: _Command) -> None:
        keys, store = command.keys, self._store
        placements, what = store.placements, keys.letter("d", "a")
        if what in "iInNrR":
            first, last = (keys["x"], keys["y"]) if what in "rR" else (self._id_in(keys),) * 2
            only = 0 if what in "rR" else keys["p"]

            def is_named(ids: Ids) -> bool:
                return max(first, 1) <= ids[0] <= last and only in (0, ids[1])

            placements.remove(lambda each: is_named(each.ids))
            for ids in list(filter(is_named, placements.virtual)):
                del placements.virtual[ids]
                placements.changed()
            affected = {id for id in store.named if first <= id <= last}
        else:
            is_hit = _hit_test(keys, store.screen.cursor, placements.top)
            hit = {
                each for each in placements.on_screen if not each.is_inline and is_hit(each.placed)
            }
            affected = {each.ids[0] for each in placements.remove(hit.__contains__)}
        if what.isupper():
            affected -= {each.ids[0] for each in placements.all}
            for id in affected.difference(id for id, _ in placements.virtual) & store.named.keys():
                store.drop(store.named[id].image)


def _check(keys: Keys) -> None:
    """Whatever can be refused before any data is kept."""
    if not keys.is_valid or keys.action not in (*_SENDS_DATA, *_ANIMATES, "p", "d"):
        raise BadImage("its command is malformed")
    if keys["i"] and keys["I"]:
        raise BadImage("it has both an id and a number")
    if keys.action in _ANIMATES:
        raise BadImage("muxd shows only the first frame of an animation", "ENOTSUP")
    if keys["P"]:
        raise BadImage("muxd has no relative placements", "ENOTSUP")
    if keys.action in _SENDS_DATA:
        if keys.letter("t", "d") != "d":
            raise BadImage("muxd reads no files: have the program send data, as over ssh", "EBADF")
        if (keys["f"] or 32) not in _FORMATS or keys.letter("o", "z") != "z":
            raise BadImage("its format is unknown")
        if keys["f"] != 100:
            check_size(keys["s"], keys["v"])


def _checked(file: ImageFile, keys: Keys) -> Steps[ImageFile]:
    format, is_compressed = _FORMATS[keys["f"] or 32], "o" in keys.given
    if format != "png":
        encoding = Encoding(format, keys["s"], keys["v"], is_compressed)
        return (yield from checks.checked_pixels(file, encoding))
    if is_compressed:
        file = yield from checks.decompressed(file)
    return (yield from checks.checked_png(file))


def _scaled(image: ImageFile, keys: Keys, cell: Pixels) -> ScaledImage:
    _, whole_width, whole_height, *_ = image.encoding
    x, y = keys["x"], keys["y"]
    width = min(keys["w"] or whole_width, whole_width - x)
    height = min(keys["h"] or whole_height, whole_height - y)
    if min(width, height) < 1:
        raise BadImage("the part to show is outside the image")
    place = _centred if keys["U"] else _stretched
    return ScaledImage(
        image, (x, y, width, height), place(width, height, keys, cell), cell, keys["z"]
    )


def _stretched(width: int, height: int, keys: Keys, cell: Pixels) -> Box:
    """Over the given columns and rows. With only one of those, it keeps its shape."""
    left, top = min(keys["X"], cell[0] - 1), min(keys["Y"], cell[1] - 1)
    wide, high = keys["c"] * cell[0] - left, keys["r"] * cell[1] - top
    if not keys["c"]:
        wide = width * high // height if keys["r"] else width
    if not keys["r"]:
        high = height * wide // width
    return left, top, max(wide, 1), max(high, 1)


def _centred(width: int, height: int, keys: Keys, cell: Pixels) -> Box:
    """As large as fits in the given columns and rows, in its own shape."""
    wide = (keys["c"] or -(-width // cell[0])) * cell[0]
    high = (keys["r"] or -(-height // cell[1])) * cell[1]
    scale = min(wide / width, high / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    return (wide - width) // 2, (high - height) // 2, width, height


def _hit_test(keys: Keys, cursor: tuple[int, int], top: int) -> Callable[[PlacedImage], bool]:
    """For the kinds of deletion that go by place."""
    what = keys.letter("d", "a").lower()
    x, y = cursor if what == "c" else (keys["x"] - 1, keys["y"] - 1)

    def is_hit(placed: PlacedImage) -> bool:
        in_column = what not in "cpqx" or 0 <= x - placed.x < placed.scaled.cols
        in_row = what not in "cpqy" or placed.y <= top + y < placed.end
        in_layer = what not in "qz" or placed.scaled.z == keys["z"]
        return what in "acpqxyz" and in_column and in_row and in_layer

    return is_hit
