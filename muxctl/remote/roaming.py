"""Takes an attached terminal to other hosts: by a list, the sidebar or `next-waiting`."""

from collections.abc import Callable

from muxctl.attachment import TerminalAttachment
from muxctl.keyboard import NEXT_WAITING, Keyboard
from muxctl.link import Link
from muxctl.remote import choices
from muxctl.remote.hosts import Hosts
from muxctl.remote.picker import Picker
from muxctl.remote.watch import Watch
from muxctl.terminal import UserTerminal
from muxproto.commands.parsing import find
from muxproto.files.hosts import Host
from muxproto.ui.entries import next_after
from muxproto.ui.keys import Event
from muxproto.wire.errors import MuxError, NoServer, ProtocolError, VersionMismatch


class Roaming:
    """Its owner uses whichever `attachment` this has, and calls `follow` after each key and turn.

    `part` ends the present attachment. `log_in` lends the terminal to ssh, and returns its failure.
    """

    def __init__(
        self,
        terminal: UserTerminal,
        keyboard: Keyboard,
        attachment: TerminalAttachment,
        places: list[str | Host],
        part: Callable[[], object],
        log_in: Callable[[Link], str],
    ) -> None:
        self._terminal = terminal
        self._keyboard = keyboard
        self.attachment = attachment
        self.hosts = Hosts(terminal, keyboard, attachment, places)
        self._part = part
        self._log_in = log_in
        self.picker: Picker | None = None
        # Until a move to another host has worked: the host and the target to go back to.
        self._way_back: tuple[Watch, str] | None = None
        # What to do once the attached server has said which pane the terminal is on.
        self._once_looked: Callable[[], None] | None = None

    def draw(self) -> None:
        self.hosts.draw()
        if self.picker:
            self.picker.draw()

    def press(self, key: str) -> bool:
        """For one of the bindings' `lists`. Returns False if the server is to have the key."""
        hosts, what = self.hosts, self._keyboard.bindings.lists[key]
        if self.picker:
            return True
        if what != NEXT_WAITING:
            self._open_list(str(what))
            return True
        if not choices.waiting([each for each in hosts.watches if each is not hosts.own]):
            return False
        may_move = self._keyboard.is_users_own(key)
        self._after_a_look(lambda: self._go_to_next(may_move))
        return True

    def click(self, event: Event) -> None:
        entry = self.hosts.sidebar.entry_at(event.whole)
        if entry and (pane := entry.pane):
            self._after_a_look(lambda: self._go_or_offer(entry.watch, pane.id, may_move=True))
        elif entry:
            self._open_list("overview", selected=choices.id_on(entry.watch, ""))

    def follow(self) -> None:
        """Do what the user has asked for, if that is due."""
        hosts = self.hosts
        if (then := self._once_looked) and (hosts.own.is_current or not hosts.is_busy):
            self._once_looked = None
            hosts.hold_keys(False)
            then()
        if (picker := self.picker) is None:
            return
        if link := picker.take_login():
            picker.note = self._log_in(link)
            hosts.stir()
        elif picker.destination:
            self.picker = None
            picker.close()
            self._go(*picker.destination)
        elif picker.is_done:
            self.close_list()

    def close_list(self) -> None:
        self.hosts.end_message()
        if picker := self.picker:
            self.picker = None
            picker.close()
            self.attachment.uncover()

    def go_back(self, error: MuxError) -> bool:
        """An attach has failed. Returns False if that was no move, so there is no way back."""
        if self.attachment.session or not (way_back := self._way_back):
            return False
        self._way_back = None
        if isinstance(error, NoServer | ProtocolError | VersionMismatch):
            self.hosts.own.give_up(error)
        self._move(*way_back)
        self._open_list("sessions", note=str(error))
        return True

    def _after_a_look(self, then: Callable[[], None]) -> None:
        self._once_looked = then
        self.hosts.own.look_soon()
        self.hosts.hold_keys(True)

    def _go_to_next(self, may_move: bool) -> None:
        hosts = self.hosts
        present = hosts.own, hosts.own_client.pane
        if (found := next_after(choices.waiting(hosts.watches), present)) is None:
            return
        if found[0] is hosts.own:
            hosts.hold_keys(True)
            hosts.own.ask("switch", {"target": found[1]}, lambda _: hosts.hold_keys(False))
        else:
            self._go_or_offer(*found, may_move)

    def _go_or_offer(self, watch: Watch, pane: str, may_move: bool) -> None:
        """The list asks before it drops keys that are waiting for the present host."""
        is_dropping = self.attachment.has_waiting_keys and self.attachment.link.lost_at is not None
        if may_move and not is_dropping:
            self._go(watch, pane)
        else:
            self._open_list("overview", selected=choices.id_on(watch, pane))

    def _open_list(self, what: str, note: str = "", selected: str = "") -> None:
        self.hosts.end_message()
        self.attachment.cover()
        self.picker = Picker(self._terminal, self.attachment, self.hosts, what, note, selected)

    def _go(self, watch: Watch, target: str) -> None:
        self.hosts.end_message()
        if self.attachment.session:
            client = self.hosts.own_client
            self._way_back = self.hosts.own, client.pane or client.session
        self._part()
        self._move(watch, target)

    def _move(self, watch: Watch, target: str) -> None:
        self._terminal.start_afresh()
        self.hosts.leave_for(watch)
        self.attachment = TerminalAttachment(
            self._terminal,
            self._keyboard,
            watch.link,
            find("attach"),
            {"name": target, "no_create": True},
            opens_sidebar=self.attachment.had_room,
        )
        self.hosts.attached(self.attachment)
