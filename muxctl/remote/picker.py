"""The chooser and the overview for several hosts. They are drawn here, and no server sees them."""

from functools import partial

from muxctl.attachment import TerminalAttachment
from muxctl.link import Link
from muxctl.remote import choices
from muxctl.remote.asker import Answer
from muxctl.remote.hosts import Hosts
from muxctl.remote.watch import Watch
from muxctl.terminal import UserTerminal
from muxproto.commands import parsing
from muxproto.text import fitted, width
from muxproto.ui import keys
from muxproto.ui.entries import DEPTHS
from muxproto.ui.listing import Choice, ChosenCommand, Listing
from muxproto.ui.modes import SYNC_BEGIN, SYNC_END
from muxproto.wire.errors import MuxError


class Picker:
    """`what` is a list as the `bindings` message names it. `note` is shown until the next key.

    An overview starts on the choice whose id is `selected`, if any. It ends with `is_done`, or
    with a `destination`: the watch on another host, and a target there.
    """

    def __init__(
        self,
        terminal: UserTerminal,
        attachment: TerminalAttachment,
        hosts: Hosts,
        what: str,
        note: str = "",
        selected: str = "",
    ) -> None:
        self._terminal = terminal
        self._attachment = attachment
        self._hosts = hosts
        self.note = note
        self._tmux_keys = what.startswith("tmux ")
        self._what = what.removeprefix("tmux ")
        self._selected = selected
        self._own = hosts.own
        self._watches = hosts.watches
        self.is_done = self._has_warned = False
        self.destination: tuple[Watch, str] | None = None
        self._login: Link | None = None
        self._choices: list[Choice] = []
        self._answered = -1
        self._is_touched = False
        # Until the attached server has answered, its rows are missing or old.
        self._awaits_own = True
        # The choice whose pane was last asked for, and the lines of each that has answered.
        self._preview_asked = ""
        self._preview = ("", list[str]())
        self._drawn = b""
        hosts.on_change = self._changed
        hosts.list_opened(True)
        hosts.hold_keys(True)
        self._changed()

    def take_login(self) -> Link | None:
        """The link on which the user has asked to log in, if any."""
        if link := self._login:
            self._login = None
            self._drawn = b""
        return link

    def press(self, event: keys.Event) -> None:
        self._is_touched = True
        self.note = ""
        if event.kind == keys.PASTE:
            self._listing.insert(keys.pasted_line(event))
        elif event.key and (chosen := self._listing.press(event.key)):
            self._listing.done = False  # whether a pick ends the list depends on what comes of it
            self._carry_out(chosen)
        self.is_done |= self._listing.done
        self._hosts.stir()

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
        editor = listing.shown_editor
        last = fitted(self.note or listing.label + editor.text, cols - 1)
        cursor = width(fitted(listing.label + editor.text[: editor.cursor], cols - 1))
        lines = [*(lines + [""] * height)[: height - 1], _inverse(last, cols - 1)]
        picture = "".join(f"\x1b[{y}H\x1b[2K{line}" for y, line in enumerate(lines, 1))
        data = SYNC_BEGIN + f"{picture}\x1b[{cursor + 1}G\x1b[?25h".encode() + SYNC_END
        if data != self._drawn and not self._terminal.unwritten:
            self._drawn = data
            self._terminal.draw(data)

    def close(self) -> None:
        self._hosts.on_change = None
        self._hosts.list_opened(False)
        self._hosts.hold_keys(False)

    def _carry_out(self, chosen: ChosenCommand) -> None:
        watch: Watch | None = chosen.choice.extra
        if watch is None:  # nothing matches, though a host that has yet to answer may change that
            self.is_done = all(each.has_answered for each in self._watches)
            self.note = "nothing matches yet, and a host is still connecting"
        elif watch.link.needs_user:
            self._login = watch.link
        elif watch.has_no_server and chosen.words:
            self._run(watch, list(chosen.words))
        elif watch.link.lost_at is not None or not chosen.words:
            self.note = str(watch.link.problem or f"{watch.name} has not answered")
            watch.link.hurry()
        elif chosen.words[0] == "switch" and watch is not self._own:
            self._go_to(watch, chosen.words[-1])
        else:
            self._run(watch, list(chosen.words))

    def _go_to(self, watch: Watch, target: str) -> None:
        if self._attachment.has_waiting_keys and not self._has_warned:
            self._has_warned = True
            self.note = f"keys are waiting for {self._own.name}: Enter again drops them, and goes"
        else:
            self.destination = watch, target

    def _run(self, watch: Watch, words: list[str]) -> None:
        def finished(answer: Answer) -> None:
            self._hosts.hold_keys(False)
            self.note = str(answer.error or "")
            if words[0] == "restore" and watch is not self._own and not answer.error:
                self._go_to(watch, words[-1])
            else:
                self.is_done |= words[0] in ("switch", "restore") and not answer.error
            watch.look_soon(for_saved=True)

        try:
            command, args = parsing.parse(words)
            if watch.has_no_server:  # only a server can restore a saved session, or forget it
                watch.link.start_server()
        except MuxError as error:
            self.note = str(error)
            return
        if watch is self._own:
            self._hosts.hold_keys(True)
        watch.ask(command.name, args, finished)

    def _changed(self) -> None:
        """Until the first key, each host that comes in may have a better row to start on."""
        make = choices.overview if self._what == "overview" else choices.tree
        self._choices = make(self._watches)
        self._preview_asked = ""
        answered = sum(watch.has_answered for watch in self._watches)
        has_own = self._awaits_own and self._own.is_current
        if (answered > self._answered or has_own) and not self._is_touched:
            self._listing = self._new_listing()
        if has_own:
            self._awaits_own = False
            self._hosts.hold_keys(False)
        self._answered = answered

    def _new_listing(self) -> Listing:
        title, depth, selected = "panes", 0, self._selected
        if self._what in DEPTHS:
            title, depth = self._what, DEPTHS.index(self._what)
            selected = choices.id_on(self._own, self._own_ids()[depth])
        return Listing(title, lambda: self._choices, selected, depth, self._tmux_keys)

    def _own_ids(self) -> tuple[str, str, str]:
        """Those of the client's session, window and pane. A window stands for its only pane."""
        client, panes = self._hosts.own_client, self._own.panes
        window = next((row.window_id for row in panes if row.id == client.pane), "")
        has_others = any(row.window_id == window and row.id != client.pane for row in panes)
        return f"={client.session}", window, client.pane if has_others else window

    def _previewed(self, choice: Choice) -> list[str]:
        """The lines of its pane's screen, which are asked for again after each change."""
        if self._preview_asked != choice.id:
            self._preview_asked = choice.id
            choice.extra.ask("capture", {"target": choice.preview}, partial(self._captured, choice))
            self._hosts.stir()
        return self._preview[1] if self._preview[0] == choice.id else []

    def _captured(self, choice: Choice, answer: Answer) -> None:
        if choice.id == self._listing.selection.id:
            self._preview = choice.id, answer.output.decode(errors="replace").rstrip().split("\n")


def _inverse(text: str, cols: int) -> str:
    return f"\x1b[7m{text}{' ' * (cols - width(text))}\x1b[0m"
