"""The state of a server: sessions hold windows, windows hold panes, and clients look at them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from muxd.base.kept import Kept, KeptByReference, KeptOnDisk, NotKept
from muxd.model import layout
from muxd.model.floating import Floating, Popup
from muxd.model.focus_history import FocusHistory
from muxd.model.grants import OWNER, Grant
from muxd.model.layout import Divider, Node, Rect
from muxd.model.shared import Shared
from muxd.pane.pane import Pane
from muxd.screen.answers import Appearance
from muxd.settings import Environment, Options
from muxproto.commands.arguments import MAX_SIZE
from muxproto.commands.rights import LOOK, TYPE

Size = tuple[int, int]
_NOWHERE = Rect(0, 0, 0, 0)


def clamped(cols: int, rows: int, least: int = 0) -> Size:
    """A size that came from outside, brought within what a screen can have."""
    return min(max(cols, least), MAX_SIZE), min(max(rows, least), MAX_SIZE)


@dataclass(eq=False)
class Window:
    """Panes that are shown together. `tree` divides its `size` among those that are tiled.

    The size leaves out the status row. With no `name`, a window goes by that of its program.
    An `id` is never used again. `links` are the places where sessions list it, oldest first.
    """

    id: Kept[str]
    size: KeptOnDisk[Size]
    tree: KeptByReference[Node]
    members: KeptByReference[dict[int, Pane]]
    # The other members, from the lowest up. At least one member is always tiled.
    floats: KeptByReference[dict[Pane, Floating]] = field(default_factory=dict)
    name: KeptOnDisk[str | None] = None
    pinned: KeptOnDisk[Size | None] = None
    zoomed: KeptByReference[Pane | None] = None
    last_layout: KeptOnDisk[str | None] = None
    # The tiled panes' numbers in tmux's order, which can differ from the layout's. Or empty.
    pane_order: Kept[tuple[int, ...]] = ()
    options: KeptOnDisk[Options] = field(default_factory=dict)
    # "top" or "bottom" if that row is kept for the titles of the panes along it, and else "off".
    title_row: Kept[str] = "off"
    # Each pane's part of the layout or of its frame, and what its title and scrollbar leave.
    slots: NotKept[dict[Pane, Rect]] = field(default_factory=dict)
    rects: NotKept[dict[Pane, Rect]] = field(default_factory=dict)
    # The same for the zoomed pane, whose slot is the whole window.
    zoomed_rect: NotKept[Rect] = _NOWHERE
    dividers: NotKept[list[Divider]] = field(default_factory=list)
    # The layout string from before the last choice of a layout, to go back to.
    earlier_layout: KeptOnDisk[str] = ""
    focus_history: KeptByReference[FocusHistory] = field(default_factory=FocusHistory)
    links: KeptByReference[list["WindowLink"]] = field(default_factory=list)


@dataclass(eq=False)
class WindowLink:
    """A window (`contents`) at its `index` in one session. A linked window has several links."""

    session: KeptByReference["Session"]
    index: KeptOnDisk[int]
    contents: KeptByReference[Window]
    # What has happened here since anyone looked.
    activity: Kept[bool] = False
    bell: Kept[bool] = False
    silence: Kept[bool] = False

    id = Shared[str]()
    size = Shared[Size]()
    tree = Shared[Node]()
    members = Shared[dict[int, Pane]]()
    floats = Shared[dict[Pane, Floating]]()
    name = Shared[str | None]()
    pinned = Shared[Size | None]()
    zoomed = Shared[Pane | None]()
    last_layout = Shared[str | None]()
    pane_order = Shared[tuple[int, ...]]()
    options = Shared[Options]()
    title_row = Shared[str]()
    slots = Shared[dict[Pane, Rect]]()
    rects = Shared[dict[Pane, Rect]]()
    zoomed_rect = Shared[Rect]()
    dividers = Shared[list[Divider]]()
    earlier_layout = Shared[str]()
    links = Shared[list["WindowLink"]]()

    def __contains__(self, pane: Pane) -> bool:
        return pane.number in self.contents.members

    def shows(self, pane: Pane) -> bool:
        """Whether it is a member, and not a floating one that is hidden."""
        floating = self.contents.floats.get(pane)
        return not floating.is_hidden if floating else pane in self

    @property
    def panes(self) -> list[Pane]:
        """In the order of their numbers: the tiled ones, and then the floating ones by age."""
        return self.tiled + sorted(self.floats, key=lambda pane: pane.number)

    @property
    def tiled(self) -> list[Pane]:
        """In the order of their numbers. A mirrored layout draws its first pane last."""
        members, preset, tree = self.members, self.last_layout or "", self.tree
        order = [each for each in self.pane_order if each in members]
        if len(order) == len(members) - len(self.floats):
            return [members[number] for number in order]
        panes = [members[number] for number in layout.leaves(tree)]
        is_mirrored = preset.endswith("mirrored") and not isinstance(tree, int)
        return [panes[-1], *panes[:-1]] if is_mirrored else panes

    @property
    def focus(self) -> Pane:
        """For scripts and new clients: the pane that anyone focused last."""
        return self.focus_history.latest(self.shows) or self.tiled[0]

    @property
    def tiled_focus(self) -> Pane:
        """The same, of the panes that do not float."""
        latest = self.focus_history.latest(lambda pane: pane in self and pane not in self.floats)
        return latest or self.tiled[0]

    @property
    def is_split(self) -> bool:
        return not isinstance(self.contents.tree, int)

    @property
    def focus_history(self) -> FocusHistory:
        return (self.contents if self.session.shares_focus else self.session).focus_history

    @property
    def shared_history(self) -> FocusHistory:
        """The window's own focus history, which all the sessions that list it share."""
        return self.contents.focus_history

    @property
    def label(self) -> str:
        return self.tiled_focus.command if self.name is None else self.name

    @property
    def viewers(self) -> list["Client"]:
        """The clients that have it in view, in any session."""
        return [each for link in self.links for each in link.session.clients if each.window is link]

    @property
    def scopes(self) -> tuple[Options, ...]:
        """Where its options are looked for, before the server's."""
        return self.options, self.session.options

    def rect_of(self, pane: Pane) -> Rect:
        return self.zoomed_rect if pane is self.zoomed else self.rects[pane]

    def zoomed_for(self, focus: Pane) -> Pane | None:
        """The pane that fills the window of someone with this focus. Floating ones lie above it."""
        is_above = focus in self.floats and self.zoomed not in self.floats
        return self.zoomed if is_above or self.zoomed is focus else None

    def bring_forward(self, pane: Pane) -> None:
        """A floating pane that gets the focus shows, and lies above the others."""
        if floating := self.floats.pop(pane, None):
            self.floats[pane] = floating._replace(is_hidden=False)

    def has_title_row(self, slot: Rect, rows: int) -> bool:
        """Whether a slot holds its own title, in a window of so many rows, and not a border."""
        edges = {"top": slot.y == 0, "bottom": slot.y + slot.rows >= rows}
        return edges.get(self.title_row, False)

    def below_title(self, slot: Rect) -> Rect:
        if slot.rows == 1 or not self.has_title_row(slot, self.size[1]):
            return slot
        return Rect(slot.x, slot.y + (self.title_row == "top"), slot.cols, slot.rows - 1)

    @property
    def is_linked(self) -> bool:
        """Whether it is listed anywhere but at this place in its own session's group."""
        in_group = self.session.is_grouped_with
        others = (each for each in self.links if each is not self)
        return any(each.index != self.index or not in_group(each.session) for each in others)

    @property
    def is_in_view(self) -> bool:
        return bool(self.viewers)

    def clear_alerts(self) -> None:
        self.activity = self.bell = self.silence = False

    def hold(self, contents: Window) -> None:
        """Become a link to another window."""
        self.links.remove(self)
        self.contents = contents
        contents.links.append(self)


@dataclass(eq=False)
class Session:
    """A named list of windows, and the clients that are in it, connected or not.

    Its focus follows a pane wherever that is moved, by `focus_history`. If it `shares_focus`, the
    focus is a place, as in tmux: the last of the `visited` windows, and the latest pane in that
    window's own history. Both are always kept up, since the option can change. The sessions of a
    `group` list the same windows. `used_at` and `attached_at` are Unix times.
    """

    number: Kept[int]
    name: KeptOnDisk[str]
    created: Kept[int]
    windows: KeptByReference[list[WindowLink]] = field(default_factory=list)
    all_clients: KeptByReference[list["Client"]] = field(default_factory=list)
    exit_status: Kept[int | None] = None
    focus_history: KeptByReference[FocusHistory] = field(default_factory=FocusHistory)
    visited: KeptByReference[list[WindowLink]] = field(default_factory=list)
    group: KeptOnDisk[str] = ""
    used_at: Kept[float] = 0.0
    attached_at: Kept[int] = 0
    # The option `shared_focus`, as it was at the end of the last change.
    shares_focus: NotKept[bool] = False
    options: KeptOnDisk[Options] = field(default_factory=dict)
    environment: Kept[Environment] = field(default_factory=dict)
    # Where its first pane was started.
    directory: KeptOnDisk[bytes] = b""
    # What its clients last did with the sidebar, which the next to attach takes over.
    had_sidebar: Kept[bool | None] = None

    def __contains__(self, pane: Pane) -> bool:
        return any(pane in window for window in self.windows)

    @property
    def id(self) -> str:
        return f"${self.number - 1}"

    @property
    def clients(self) -> list["Client"]:
        """The clients that count as attached."""
        return [client for client in self.all_clients if client.is_attached]

    @property
    def current(self) -> WindowLink:
        if self.shares_focus:
            return self.visited[-1] if self.visited else self.windows[0]
        return self.window_of(self.focus_history.latest(self.__contains__)) or self.windows[0]

    @property
    def last_window(self) -> WindowLink | None:
        if self.shares_focus:
            return self.visited[-2] if len(self.visited) > 1 else None
        return self.window_before(self.current, self.focus_history)

    @property
    def is_simple(self) -> bool:
        """One window, with one pane that is tiled."""
        return len(self.windows) == 1 and not self.windows[0].is_split

    def is_grouped_with(self, other: "Session") -> bool:
        return bool(self.group) and self.group == other.group

    def window_before(self, current: WindowLink, history: FocusHistory) -> WindowLink | None:
        """The last other window of this session in which that history had a pane."""
        return self.window_of(history.latest(lambda pane: pane in self and pane not in current))

    def window_of(self, pane: Pane | None) -> WindowLink | None:
        """If it lists the pane's window twice, the current one comes first."""
        windows = (*self.visited[-1:], *self.windows)
        return next((window for window in windows if pane and pane in window), None)

    def visit(self, window: WindowLink, pane: Pane | None = None) -> None:
        """Make the window current, with this pane or with the one that has its focus."""
        pane = pane or window.focus
        window.bring_forward(pane)
        self.focus_history.visit(pane)
        window.shared_history.visit(pane)
        self.visited = [*(each for each in self.visited if each is not window), window]

    def list_window(self, contents: Window, index: int) -> WindowLink:
        contents.links.append(window := WindowLink(self, index, contents))
        self.windows = sorted([*self.windows, window], key=lambda each: each.index)
        return window

    def leave(self, window: WindowLink) -> None:
        """Take it off the list. With no last window to go back to, the one before is current."""
        at = self.windows.index(window)
        del self.windows[at]
        self.visited = [each for each in self.visited if each is not window]
        if self.windows and not self.visited:
            self.visited.append(self.windows[at - 1])

    def unlist(self, window: WindowLink) -> None:
        self.leave(window)
        window.links.remove(window)

    def panes(self) -> Iterator[Pane]:
        for window in self.windows:
            yield from window.panes

    def active_client(self, window: WindowLink | None = None) -> "Client | None":
        """The last to attach, type or resize, of all or of those who view a window."""
        return most_active([c for c in self.clients if window is None or window is c.window])


@dataclass(eq=False)
class Client:
    """A user's place in a session: the window and pane in view, and what their terminal is like.

    It outlives its connection. `disconnected_at` is the Unix time at which it lost that, while it
    has none. A size of zero is unknown. `active_at` puts clients in order, and is not a time.
    """

    id: Kept[str]
    window: KeptByReference[WindowLink]
    pane: KeptByReference[Pane]
    size: Kept[Size] = (0, 0)
    grant: Kept[Grant] = OWNER
    suspended: Kept[bool] = False
    terminal: Kept[str] = ""
    terminal_id: Kept[str] = ""
    active_at: Kept[int] = 0
    appearance: Kept[Appearance | None] = None
    agent: Kept[bytes] = b""
    disconnected_at: Kept[float | None] = None
    focus_history: KeptByReference[FocusHistory] = field(default_factory=FocusHistory)
    popup: KeptByReference[Popup | None] = None
    # A control client is a program, which is sent text about the session and no picture of it.
    is_control: Kept[bool] = False
    # Whether it is sent rows of text and not escape sequences, as the web page is.
    takes_rows: Kept[bool] = False
    ignores_size: Kept[bool] = False
    # By a window's id, the size that a control client gives it in place of its own.
    window_sizes: Kept[dict[str, Size]] = field(default_factory=dict)
    # Whether it keeps a focus of its own in the current window, where the focus is shared.
    has_own_pane: Kept[bool] = False
    # Whether it moves to another session when its own ends, whatever `detach_on_destroy` says.
    outlives_session: Kept[bool] = False
    # Whether its terminal has the focus, as far as that has told.
    has_focus: Kept[bool] = True
    # None until its user opens or closes the sidebar. Till then the option `sidebar` decides.
    has_sidebar: Kept[bool | None] = None
    pid: Kept[int] = 0
    terminal_type: Kept[str] = ""
    created: Kept[int] = 0
    # The id of the session that it was in before this one.
    last_session: Kept[str] = ""

    @property
    def cell(self) -> Size | None:
        """The pixels of a cell in its terminal, if that has told them."""
        return self.appearance.cell if self.appearance else None

    @property
    def may_type(self) -> bool:
        """If not, it also sets no size, moves no shared focus, and causes no focus reports."""
        return TYPE in self.grant.rights

    @property
    def sets_size(self) -> bool:
        """A page may be open on a phone for a glance, so it counts only once its user has typed."""
        return self.may_type and (self.active_at > 0 or not self.takes_rows)

    @property
    def only_watches(self) -> bool:
        """Then it follows its session's focus, has no keys, and does not count as attached."""
        return LOOK not in self.grant.rights

    @property
    def is_attached(self) -> bool:
        return self.disconnected_at is None and not self.only_watches

    @property
    def keyboard_pane(self) -> Pane:
        """The pane that its keys go to."""
        return self.popup.pane if self.popup else self.pane

    @property
    def screen_size(self) -> Size:
        """That of its terminal, or of its window while that is unknown."""
        return self.size if all(self.size) else self.window.size

    @property
    def session(self) -> Session:
        return self.window.session

    @property
    def name(self) -> str:
        return self.terminal or f"client-{self.pid}"

    @property
    def is_connected(self) -> bool:
        return self.disconnected_at is None

    def focus_in(self, window: WindowLink) -> Pane:
        if window.session.shares_focus and not self.has_own_pane:
            return window.focus
        return self.focus_history.latest(window.shows) or window.focus


def most_active(clients: list[Client]) -> Client | None:
    typists = (client for client in clients if client.may_type)
    return max(typists, key=lambda client: client.active_at, default=None)
