"""The chooser and the overview for several hosts. They are drawn here, and no server sees them."""

import time
from functools import partial

from muxctl.attachment import TerminalAttachment
from muxctl.link import NEVER, Link
from muxctl.remote import choices
from muxctl.remote.asker import Answer
from muxctl.remote.places import link_to
from muxctl.remote.watch import ClientRow, Watch, rows
from muxctl.terminal import UserTerminal
from muxproto.commands import parsing
from muxproto.files.hosts import Host
from muxproto.text import fitted, width
from muxproto.ui import keys
from muxproto.ui.entries import DEPTHS
from muxproto.ui.listing import Choice, ChosenCommand, Listing
from muxproto.ui.modes import SYNC_BEGIN, SYNC_END
from muxproto.wire.errors import MuxError
from muxproto.wire.messages import Message

# Keys that are typed ahead wait no longer than this for the attached server's answer.
_BUSY_SECONDS = 2.0


class Picker:
    """`what` is a list as the `bindings` message names it. `note` is shown until the next key.

    It ends with `is_done`, or with a `destination`: a link to another host, and a target there.
    """

    def __init__(
        self,
        terminal: UserTerminal,
        attachment: TerminalAttachment,
        places: list[str | Host],
        what: str,
        note: str,
    ) -> None:
        self._terminal = terminal
        self._attachment = attachment
        self.note = note
        self._tmux_keys = what.startswith("tmux ")
        self._what = what.removeprefix("tmux ")
        self._own = own = Watch(attachment.link, self._changed)
        self._watches = [
            own if each == own.link.place else Watch(link_to(each), self._changed)
            for each in places
        ]
        self._others = [each for each in self._watches if each is not own]
        self.is_done = self._has_warned = False
        self.destination: tuple[Link, str] | None = None
        self._login: Link | None = None
        self._client = ClientRow(session=attachment.session)
        self._choices: list[Choice] = []
        self._answered = 0
        self._is_touched = False
        self._listing = self._new_listing()
        # The choice whose pane was last asked for, and the lines of each that has answered.
        self._preview_asked = ""
        self._preview = ("", list[str]())
        self._drawn = b""
        self._busy_until = 0.0
        self._await_own_server()
        own.ask("clients", {}, self._found_self)
        self._changed()

    @property
    def links(self) -> list[Link]:
        return [watch.link for watch in self._others]

    @property
    def due(self) -> float:
        return min(self._busy_until or NEVER, *(watch.due for watch in self._watches))

    @property
    def is_busy(self) -> bool:
        """Whether keys must wait, since they depend on an answer that is on its way."""
        return self._busy_until > 0

    @property
    def own_pane(self) -> str:
        return self._client.pane or self._client.session

    def take_login(self) -> Link | None:
        """The link on which the user has asked to log in, if any."""
        if link := self._login:
            self._login = None
            self._drawn = b""
        return link

    def turn(self, readable: list[int], received: list[Message]) -> None:
        """`received` is what has come over the attachment's link."""
        self._own.take(received)
        for watch in self._others:
            watch.turn(readable)
        for watch in self._watches:
            watch.look_if_due()
        if time.monotonic() >= self._busy_until:
            self._busy_until = 0.0

    def press(self, event: keys.Event) -> None:
        self._is_touched = True
        self.note = ""
        if event.kind == keys.PASTE:
            self._listing.insert(keys.pasted_line(event))
        elif event.key and (chosen := self._listing.press(event.key)):
            self._listing.done = False  # whether a pick ends the list depends on what comes of it
            self._carry_out(chosen)
        self.is_done |= self._listing.done

    def draw(self) -> None:
        """A terminal that is behind gets only the latest picture, once it has caught up."""
        cols, height = size if all(size := self._terminal.size()) else (80, 24)
        listing, page = self._listing, self._listing.page(cols, height)
        lines = [fitted(line, cols) for line in page.lines] or [" nothing matches"]
        if page.lines:
            lines[page.selected] = _inverse(lines[page.selected], cols)
        if page.has_preview:
            shown = self._previewed(listing.selection)[page.height + 2 - height :]
            lines += [""] * (page.height - len(lines)) + ["─" * cols]
            lines += (fitted(line, cols) for line in shown)
        editor = listing.editor
        last = fitted(self.note or listing.label + editor.text, cols - 1)
        cursor = width(fitted(listing.label + editor.text[: editor.cursor], cols - 1))
        lines = [*(lines + [""] * height)[: height - 1], _inverse(last, cols - 1)]
        picture = "".join(f"\x1b[{y}H\x1b[2K{line}" for y, line in enumerate(lines, 1))
        data = SYNC_BEGIN + f"{picture}\x1b[{cursor + 1}G\x1b[?25h".encode() + SYNC_END
        if data != self._drawn and not self._terminal.unwritten:
            self._drawn = data
            self._terminal.draw(data)

    def close(self) -> None:
        for link in self.links:
            if not (self.destination and link is self.destination[0]):
                link.close()

    def _carry_out(self, chosen: ChosenCommand) -> None:
        watch: Watch | None = chosen.choice.extra
        if watch is None:  # nothing matches, though a host that has yet to answer may change that
            self.is_done = all(each.has_answered for each in self._watches)
            self.note = "nothing matches yet, and a host is still connecting"
        elif watch.link.needs_user:
            self._login = watch.link
        elif watch.link.lost_at is not None or not chosen.words:
            self.note = str(watch.link.problem or f"{watch.name} has not answered")
            watch.link.hurry()
        elif chosen.words[0] == "switch" and watch is not self._own:
            self._go_to(watch.link, chosen.words[-1])
        elif chosen.words[0] != "switch" and self._attachment.args.get("read_only"):
            self.note = "this client is read-only"
        else:
            self._run(watch, list(chosen.words))

    def _go_to(self, link: Link, target: str) -> None:
        if self._attachment.has_waiting_keys and not self._has_warned:
            self._has_warned = True
            self.note = f"keys are waiting for {self._own.name}: Enter again drops them, and goes"
        else:
            self.destination = link, target

    def _run(self, watch: Watch, words: list[str]) -> None:
        def finished(answer: Answer) -> None:
            self._busy_until = 0.0
            self.note = str(answer.error or "")
            if words[0] == "restore" and watch is not self._own and not answer.error:
                self._go_to(watch.link, words[-1])
            else:
                self.is_done |= words[0] in ("switch", "restore") and not answer.error
            watch.look_soon()

        try:
            command, args = parsing.parse(words)
        except MuxError as error:
            self.note = str(error)
            return
        if watch is self._own:
            self._await_own_server()
        watch.ask(command.name, args, finished)

    def _await_own_server(self) -> None:
        if self._own.link.lost_at is None:
            self._busy_until = time.monotonic() + _BUSY_SECONDS

    def _found_self(self, answer: Answer) -> None:
        try:
            clients = rows(ClientRow, answer)
        except MuxError:
            return  # the watch reports that
        self._client = next((c for c in clients if c.id == self._attachment.client), self._client)

    def _changed(self) -> None:
        """Until the first key, each host that comes in may have a better row to start on."""
        make = choices.overview if self._what == "overview" else choices.tree
        self._choices = make(self._watches)
        self._preview_asked = ""
        answered = sum(watch.has_answered for watch in self._watches)
        if answered > self._answered and not self._is_touched:
            self._listing = self._new_listing()
            self._busy_until = 0.0 if self._own.has_answered else self._busy_until
        self._answered = answered

    def _new_listing(self) -> Listing:
        title, depth, selected = "panes", 0, ""
        if self._what in DEPTHS:
            title, depth = self._what, DEPTHS.index(self._what)
            selected = choices.id_on(self._own, self._own_ids()[depth])
        return Listing(title, lambda: self._choices, selected, depth, self._tmux_keys)

    def _own_ids(self) -> tuple[str, str, str]:
        """Those of the client's session, window and pane. A window stands for its only pane."""
        client, panes = self._client, self._own.panes
        window = next((row.window_id for row in panes if row.id == client.pane), "")
        has_others = any(row.window_id == window and row.id != client.pane for row in panes)
        return f"={client.session}", window, client.pane if has_others else window

    def _previewed(self, choice: Choice) -> list[str]:
        """The lines of its pane's screen, which are asked for again after each change."""
        if self._preview_asked != choice.id:
            self._preview_asked = choice.id
            choice.extra.ask("capture", {"target": choice.preview}, partial(self._captured, choice))
        return self._preview[1] if self._preview[0] == choice.id else []

    def _captured(self, choice: Choice, answer: Answer) -> None:
        if choice.id == self._listing.selection.id:
            self._preview = choice.id, answer.output.decode(errors="replace").rstrip().split("\n")


def _inverse(text: str, cols: int) -> str:
    return f"\x1b[7m{text}{' ' * (cols - width(text))}\x1b[0m"
