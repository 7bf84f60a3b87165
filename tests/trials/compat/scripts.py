"""Seeded random scripts of tmux commands, to which every tmux 3.6a gives the same answers.

Panes run `cat`, windows are named, and nothing shows a time, a pid, a path or the host. The first
session, `keep`, holds the server open. A command that can take a window or a pane away always
names another session, so no window of `keep` is ever moved, shared or killed.
"""

from random import Random

from compat import formats

LENGTH = 40
# The arguments that print the whole state of a server's sessions, windows and panes.
TREE = [
    "list-sessions",
    "-F",
    "#{session_id} #{session_name} group=#{session_group} stack=#{session_stack}",
    ";",
    "list-windows",
    "-a",
    "-F",
    "#{session_id}:#{window_index} #{window_id} #{window_name} [#{window_raw_flags}]"
    " #{window_layout}",
    ";",
    "list-panes",
    "-a",
    "-F",
    "#{session_id}:#{window_index}.#{pane_index} #{pane_id}"
    " #{pane_width}x#{pane_height}+#{pane_left}+#{pane_top}"
    "#{?pane_active, active,}#{?pane_last, last,}#{?pane_marked, marked,}",
]

# With two words it is run directly, and not by a shell.
_CAT = ("cat", "-")
_SESSIONS = ("alpha", "alpine", "beta", "gamma", "delta")
_WINDOWS = ("edit", "editor", "logs", "build", "two words", "é日本")
_WINDOW_TOKENS = ("^", "$", "!", "+", "-", "+2", "-2", "{start}", "{end}", "{last}", "{next}")
_PANE_TOKENS = (
    *("+", "-", "+2", "!", "{last}", "{next}", "{previous}", "{top}", "{bottom}", "{left}"),
    *("{right}", "{top-left}", "{bottom-right}", "{up-of}", "{down-of}", "{left-of}", "{right-of}"),
)
_LAYOUTS = (
    *("even-horizontal", "even-vertical", "main-horizontal", "main-vertical", "tiled"),
    *("main-horizontal-mirrored", "main-vertical-mirrored", "til", "even"),
)
_CELLS = (
    "80x24,0,0{30x24,0,0,1,49x24,31,0,2}",
    "80x24,0,0[80x5,0,0,1,80x18,0,6,2]",
    "80x24,0,0[80x10,0,0,1,80x13,0,11{20x13,0,11,2,59x13,21,11,3}]",
)
_VALUES = ("x", "two words", "", "a/b/c.d", "it's", 'say "so"', "$V ~", "é日本", "#{window_index}")
_SWITCH = ("on", "off", "yes", "0", None, None, "perhaps")
# Each option with the flag of its scope, and some values. None stands for no value at all.
_OPTIONS = {
    "buffer-limit": ("-s", ("2", "20", "0")),
    "escape-time": ("-s", ("0", "50", "-1", "soon")),
    "focus-events": ("-s", _SWITCH),
    "set-clipboard": ("-s", ("on", "external", "off", None, "both")),
    "base-index": ("", ("0", "1", "5", "x")),
    "default-size": ("", ("100x30", "60x20", "wide")),
    "history-limit": ("", ("100", "5000", None)),
    "mouse": ("", _SWITCH),
    "prefix": ("", ("C-a", "^x", "M-F1", "None", "Nokey")),
    "renumber-windows": ("", _SWITCH),
    "status-left": ("", _VALUES),
    "status-justify": ("", ("left", "centre", "right", "middle")),
    "status-style": ("", ("fg=red", "bg=#102030,bold", "fg=nothing")),
    "display-panes-colour": ("", ("red", "colour123", "#ABCDEF", "brightblue", "dull")),
    "main-pane-width": ("-w", ("30", "60%")),
    "main-pane-height": ("-w", ("8", "30%")),
    "mode-keys": ("-w", ("vi", "emacs", None, "ed")),
    "pane-base-index": ("-w", ("0", "1", "70000")),
    "window-status-format": ("-w", _VALUES),
    "synchronize-panes": ("-p", _SWITCH),
    "remain-on-exit": ("-p", ("on", "off", "failed", None)),
    "window-style": ("-p", ("bg=blue", "dim", "???")),
}
_ARRAYS = {
    "update-environment": ("ONE", "ONE TWO"),
    "user-keys": ("abc", "abc,def"),
    "terminal-overrides": (",foo*:Tc", "bar:a@,baz:b@"),
    "command-alias": ("zoom=resize-pane -Z",),
}
_USER_OPTIONS = ("@one", "@two", "@path", "@template")
# None of these happens without a client or a bell, so the hooks are only ever listed.
_HOOKS = ("client-attached", "client-resized", "alert-bell", "pane-focus-in", "no-such-hook")
_KEYS = ("a", "C-a", "^b", "M-x", "C-M-Up", "F5", "S-F1", "Space", "BSpace", "é", "#", '"', "Nokey")
_BOUND = (
    ("new-window",),
    ("splitw", "-h", "-c", "#{pane_current_path}"),
    ("display", "two words"),
    ("send", "-X", "cancel"),
    ("selectp", "-L", "\\;", "resizep", "-Z"),
    ("if", "-F", "#{pane_marked}", "next", "prev"),
    ("set -g mouse ; display 'it is #{mouse}'",),
    ("if -F 1 { lsw -a } { last }",),
    ("no-such-command",),
)
_MISTAKES = (
    ("no-such-command",),
    ("kill",),
    ("list-windows", "-Y"),
    ("select-window", "-t"),
    ("rename-window",),
    ("swap-pane", "extra"),
    ("has-session", "-t", "nowhere"),
    ("select-window", "-t", "keep:99"),
    ("select-pane", "-t", "%999"),
    ("select-pane", "-t", "=keep"),
    ("list-panes", "-t", "@999"),
    ("resize-pane", "-x", "wide"),
    ("resize-pane", "-L", "far"),
    ("resize-window", "-x", "0"),
    ("select-layout", "0000,80x24,0,0,0"),
    ("split-window", "-l", "big", *_CAT),
    ("set-option", "-g", "no-such-option", "1"),
    ("set-option", "-g", "status-l", "1"),
    ("set-option", "-g", "mouse[1]", "on"),
    ("set-environment", "A=B", "c"),
    ("switch-client", "-t", "keep"),
    ("send-keys", "-X", "cancel"),
)


def script(seed):
    """The command lines for a new server, each as the arguments that follow `tmux`."""
    writer = _Writer(Random(seed))
    lines = writer.opening()
    while len(lines) < LENGTH:
        lines.append(writer.line())
    return lines


def _layout_string(cells):
    checksum = 0
    for byte in cells.encode():
        checksum = ((checksum >> 1) + ((checksum & 1) << 15) + byte) & 0xFFFF
    return f"{checksum:04x},{cells}"


class _Writer:
    """Writes one script. It only guesses what exists, and a wrong guess makes a useful error."""

    def __init__(self, random):
        self.random = random
        self.sessions = ["alpha", "beta"]
        weights = {
            self.new_session: 3,
            self.change_session: 2,
            self.new_window: 6,
            self.move_window: 7,
            self.select_window: 5,
            self.split: 8,
            self.move_pane: 7,
            self.select_pane: 7,
            self.arrange: 6,
            self.resize: 6,
            self.kill: 3,
            self.option: 8,
            self.user_option: 4,
            self.array: 2,
            self.hook: 2,
            self.environment: 3,
            self.buffer: 3,
            self.binding: 3,
            self.display: 9,
            self.listing: 6,
            self.mistake: 2,
        }
        # Each script favours different commands, and so goes deeper than an even mix would.
        self.weights = {kind: each * random.choice((1, 1, 4)) for kind, each in weights.items()}

    def opening(self):
        size = self.pick((), (), ("-x", "120", "-y", "40"), ("-x", "61", "-y", "17"))
        return [
            ["new-session", "-d", "-s", "keep", "-n", "kept", *_CAT],
            ["new-session", "-d", "-s", "alpha", "-n", "edit", *size, *_CAT],
            ["new-window", "-t", "alpha:", "-n", "logs", *_CAT],
            ["split-window", "-t", "alpha:logs", *self.flags("h"), *_CAT],
            ["new-session", "-d", "-s", "beta", "-n", "edit", *_CAT],
            ["new-window", "-t", "beta:", "-n", "logs", *_CAT],
            ["split-window", *self.flags("h"), *_CAT],
        ]

    def line(self):
        words = self.command()
        while self.chance(0.12):
            words += [";", *self.command()]
        # tmux cannot write a buffer to a standard output that another command has used.
        return self.line() if "show-buffer" in words and ";" in words else words

    def command(self):
        (kind,) = self.random.choices(list(self.weights), list(self.weights.values()))
        return [word for word in kind() if word is not None]

    # Choices

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def number(self, low, high):
        return str(self.random.randint(low, high))

    def maybe(self, *words, probability=0.3):
        return words if self.chance(probability) else ()

    def flags(self, letters):
        """Some of the flags, either apart or in one word."""
        chosen = [letter for letter in letters if self.chance(0.25)]
        if chosen and self.chance(0.5):
            return ["-" + "".join(chosen)]
        return [f"-{letter}" for letter in chosen]

    def printing(self):
        return self.maybe("-P", *self.maybe("-F", formats.template(self.random, 0)))

    def size(self):
        return self.maybe("-l", self.pick(self.number(1, 30), self.number(5, 95) + "%"))

    # Targets. Those that are "qualified" name a session, and it is never `keep`.

    def session(self):
        name = self.pick(*self.sessions or _SESSIONS)
        others = (f"={name}", name[:3], name[:2] + "*", "?" + name[1:], "$" + self.number(1, 2))
        return name if self.chance(0.6) else self.pick(*others)

    def window_part(self):
        if self.chance(0.65):
            return self.pick("", "", "0", "1", "edit", "logs")
        return self.pick(*_WINDOW_TOKENS, *_WINDOWS, "2", "ed", "l*", "=logs", "=log")

    def pane_part(self):
        return self.pick("0", "0", "1") if self.chance(0.5) else self.pick(*_PANE_TOKENS, "2")

    def qualified_window(self):
        return f"{self.session()}:{self.window_part()}"

    def qualified_index(self):
        """A place for a window, which is often free."""
        return f"{self.session()}:{self.pick('', '', self.number(0, 7), self.window_part())}"

    def qualified_pane(self):
        return self.qualified_window() + ("." + self.pane_part() if self.chance(0.4) else "")

    def any_window(self):
        bare = ("@" + self.number(0, 5), self.window_part(), ":" + self.window_part())
        return self.pick(self.qualified_window(), self.qualified_window(), self.session(), *bare)

    def any_pane(self):
        if self.chance(0.04):
            return self.pick("~", "{marked}", "=")
        bare = ("%" + self.number(0, 7), self.pane_part(), ":." + self.pane_part())
        return self.pick(self.qualified_pane(), self.qualified_pane(), self.any_window(), *bare)

    def at(self, target):
        """`-t` with a target, in one word or two, or else nothing."""
        value = target()
        return self.pick((), ("-t", value), ("-t", value), (f"-t{value}",) if value else ())

    # Commands

    def new_session(self):
        name = self.pick(*_SESSIONS, "a.b:c", "gamma", "delta")
        if self.chance(0.4):
            # A target that matches no session would start a group whose window runs a shell.
            words = ["has-session", "-t", (leader := self.session()), ";"]
            words += ["new-session", "-d", "-s", name, "-t", leader]
        else:
            size = self.maybe("-x", self.number(20, 150), "-y", self.number(8, 50))
            words = [self.pick("new-session", "new"), "-d", "-s", name, *size, *self.printing()]
            words += [*self.maybe("-e", "ONE=given"), "-n", self.pick(*_WINDOWS), *_CAT]
        if name in _SESSIONS and name not in self.sessions:
            self.sessions.append(name)
        return words

    def change_session(self):
        if not self.sessions or self.chance(0.3):
            return [self.pick("has-session", "has"), "-t", self.session()]
        old = self.sessions.pop(self.random.randrange(len(self.sessions)))
        if self.sessions and self.chance(0.4):
            return ["kill-session", "-t", old]
        self.sessions.append(new := self.pick(*_SESSIONS))
        return [self.pick("rename-session", "rename"), "-t", old, new]

    def new_window(self):
        if self.chance(0.25):
            return ["rename-window", *self.at(self.any_window), self.pick(*_WINDOWS, "w#I")]
        target = self.maybe(*self.flags("k"), "-t", self.qualified_index(), probability=0.8)
        flags = [*self.flags("d"), self.pick(None, None, None, "-a", "-b", "-S"), *self.printing()]
        return [self.pick("new-window", "neww"), *flags, *target, "-n", self.pick(*_WINDOWS), *_CAT]

    def move_window(self):
        source = ("-s", self.qualified_window())
        placed = (*self.flags("dk"), *self.pick((), (), ("-a",), ("-b",)), *source)
        return self.pick(
            ["move-window", *placed, "-t", self.qualified_index()],
            ["link-window", *placed, "-t", self.qualified_index()],
            ["linkw", *source, "-t", f"{self.session()}:"],
            ["swap-window", *self.flags("d"), *source, "-t", self.qualified_window()],
            ["unlink-window", *self.flags("k"), "-t", self.qualified_window()],
            ["movew", "-r", "-t", self.session()],
        )

    def select_window(self):
        return self.pick(
            ["select-window", *self.flags("T"), "-t", self.any_window()],
            ["selectw", self.pick("-n", "-p", "-l"), *self.at(self.qualified_window)],
            [self.pick("next-window", "previous-window", "last", "prev"), *self.at(self.session)],
        )

    def split(self):
        name = self.pick("split-window", "splitw", "split-pane", "split-w")
        # With both -d and -Z, tmux leaves the new pane with the size of the whole window.
        flags = [
            *self.flags(self.pick("bdf", "bfZ")),
            self.pick("-h", "-h", "-v", None),
            *self.size(),
        ]
        return [name, *flags, *self.printing(), *self.at(self.any_pane), *_CAT]

    def move_pane(self):
        source, target = ("-s", self.qualified_pane()), ("-t", self.qualified_pane())
        named = ("-n", self.pick(*_WINDOWS), *self.printing())
        join = self.pick("join-pane", "move-pane")
        return self.pick(
            [join, *self.flags("bdfh"), *self.size(), *source, *target],
            ["break-pane", *self.flags("ad"), *named, *source, "-t", self.qualified_index()],
            ["swap-pane", *self.flags("dZ"), *source, *target],
            ["swapp", self.pick("-U", "-D"), *self.flags("dZ"), *target],
        )

    def select_pane(self):
        target = self.at(self.any_pane)
        return self.pick(
            ["select-pane", *self.flags("Z"), "-t", self.any_pane()],
            ["select-pane", self.pick("-L", "-R", "-U", "-D"), *self.flags("Z"), *target],
            ["selectp", self.pick("-m", "-m", "-m", "-M", "-l", "-d", "-e"), *target],
            ["last-pane", *self.flags("Z"), *self.at(self.any_window)],
        )

    def arrange(self):
        target = self.at(self.any_window)
        return self.pick(
            ["select-layout", *target, self.pick(*_LAYOUTS)],
            ["select-layout", *target, self.pick(*_LAYOUTS, *map(_layout_string, _CELLS * 3))],
            ["selectl", *target, self.pick("-n", "-p", "-o", "-E")],
            [self.pick("next-layout", "previous-layout"), *target],
            ["rotate-window", self.pick("-U", "-D", None), *self.flags("Z"), *target],
        )

    def resize(self):
        pane, window = self.at(self.any_pane), self.at(self.any_window)
        step = (self.pick("-L", "-R", "-U", "-D"), self.pick(None, self.number(1, 15)))
        extent = self.pick(self.number(1, 70), self.number(10, 90) + "%")
        return self.pick(
            ["resize-pane", *pane, *step],
            ["resizep", *pane, self.pick("-x", "-y"), extent],
            ["resize-pane", "-Z", *pane],
            ["resize-window", *window, "-x", self.number(10, 140), "-y", self.number(5, 50)],
            ["resizew", *window, *step],
        )

    def kill(self):
        return self.pick(
            [self.pick("kill-pane", "killp"), *self.flags("a"), "-t", self.qualified_pane()],
            ["kill-window", *self.flags("a"), "-t", self.qualified_window()],
            ["respawn-pane", *self.flags("kk"), "-t", self.qualified_pane(), *_CAT],
        )

    def option(self):
        name = self.pick(*_OPTIONS)
        scope, values = _OPTIONS[name]
        flags = self.pick([scope or None], ["-g"], ["-g", "-w" if scope == "-w" else None], [])
        return self.set_and_show(self.pick(name, name, name[:-1]), flags, self.pick(*values))

    def user_option(self):
        flags = self.pick([], ["-g"], ["-g"], ["-s"], ["-w"], ["-gw"], ["-p"])
        return self.set_and_show(self.pick(*_USER_OPTIONS), flags, self.pick(*_VALUES))

    def set_and_show(self, name, flags, value):
        where = [*flags, *self.maybe("-t", self.qualified_window())]
        show = [self.pick("show-options", "show"), *where, *self.flags("Aqv"), name]
        if self.chance(0.2):
            return show
        if self.chance(0.15):
            return ["set-option", *where, self.pick("-u", "-u", "-U"), name, ";", *show]
        manner = self.pick(None, None, None, None, "-a", "-o", "-oq", "-F")
        return [self.pick("set-option", "set"), *where, manner, name, value, ";", *show]

    def array(self):
        name = self.pick(*_ARRAYS)
        value, item = self.pick(*_ARRAYS[name]), f"{name}[{self.pick(0, 1, 9, 100)}]"
        # The first aliases are those by which `split-pane` is known.
        if name == "command-alias":
            item = f"{name}[100]"
        change = self.pick(["-ga", name, value], ["-g", item, value], ["-gu", item], ["-gu", name])
        return ["set", *change, ";", "show", "-g", *self.flags("v"), self.pick(name, name, item)]

    def hook(self):
        name, scope = self.pick(*_HOOKS), self.pick(["-g"], ["-t", self.session() + ":"])
        body = self.pick("display hello", "neww -d ; selectl tiled", "set -g @one 'a b'", "nothing")
        change = self.pick([name, body], ["-a", name, body], [f"{name}[3]", body], ["-u", name])
        return ["set-hook", *scope, *change, ";", "show-hooks", *scope, name]

    def environment(self):
        name, scope = self.pick("ONE", "TWO"), self.pick(["-g"], [], ["-t", self.session()])
        show = ["show-environment", *scope, *self.flags("sh"), name]
        change = self.pick([name, self.pick(*_VALUES)], ["-u", name], ["-r", name])
        if self.chance(0.5):
            change = [*self.flags("hF"), name, self.pick(*_VALUES)]
        return [self.pick("set-environment", "setenv"), *scope, *change, ";", *show]

    def buffer(self):
        named = self.maybe("-b", self.pick("one", "two", "buffer0"), probability=0.5)
        listed = ("list-buffers", "-F", "#{buffer_name} #{buffer_size} #{buffer_sample}")
        text = self.pick(*_VALUES, "two\nlines\t.")
        return self.pick(
            ["set-buffer", *self.flags("a"), *named, text, ";", *listed],
            ["setb", *named, text],
            ["set-buffer", *named, "-n", self.pick("one", "three"), ";", *listed],
            ["delete-buffer", *named, ";", *listed],
            ["show-buffer", *named],
        )

    def binding(self):
        key, table = self.pick(*_KEYS), self.pick("prefix", "root", "mine")
        listed = ("list-keys", "-T", table, None if table == "mine" else key)
        flags = [*self.flags("r"), *self.maybe("-N", "A note")]
        if self.chance(0.25):
            return ["unbind-key", *self.flags("q"), "-T", table, key, ";", *listed]
        where = self.pick(["-T", table], {"root": ["-n"], "prefix": []}.get(table, ["-T", table]))
        return [
            self.pick("bind-key", "bind"),
            *flags,
            *where,
            key,
            *self.pick(*_BOUND),
            ";",
            *listed,
        ]

    def display(self):
        target = self.at(self.any_pane)
        if self.chance(0.15):
            test = formats.condition(self.random)
            return ["if-shell", "-F", *target, test, "display -p yes", "display -p no"]
        name = self.pick("display-message", "display")
        return [name, "-p", *target, "--", formats.template(self.random)]

    def listing(self):
        words = self.pick(
            [self.pick("list-sessions", "ls")],
            ["list-windows", *self.pick(["-a"], self.at(self.session))],
            ["list-panes", *self.pick(["-a"], self.at(self.any_window))],
            ["lsp", "-s", "-t", self.qualified_window()],
        )
        only = self.maybe("-f", formats.condition(self.random))
        return [*words, *only, "-F", formats.template(self.random)]

    def mistake(self):
        return self.pick(*_MISTAKES)
