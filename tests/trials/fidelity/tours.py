"""The programs to compare, and what is typed into each."""

from typing import NamedTuple

MENU = "Enter choice number"


class Tour(NamedTuple):
    """`command` is for sh, in a home that holds FILES. Each of `steps` gives one screen."""

    name: str
    command: str
    ready: str
    steps: tuple

    @property
    def program(self):
        return self.command.split()[0]


class Choice(str):
    """A step in vttest that goes on, with Return, until a menu is back."""


class Detour(NamedTuple):
    menu: str
    keys: str


# muxd says that it is a VT220, for which vttest has a menu before the screen that tmux gets.
DETOURS = {("vttest-3", "3\r"): Detour("Character-Set Tests", "8\r")}


def _vttest(menu, choices):
    way = tuple(f"{number}\r" for number in menu.split(".") if number)
    steps = way + tuple(Choice(f"{number}\r") for number in choices)
    return Tour(f"vttest-{menu or choices}", "vttest 24x80.80", MENU, steps)


FILES = {
    "sample.py": "".join(
        f'def step_{n}(x):\n\treturn "日本語 cafe\u0301 🙂" * {n}  # {"long " * (n % 5 * 6)}\n\n'
        for n in range(40)
    ),
    "colours.txt": "".join(
        f"\x1b[38;5;{n}mline {n} \x1b[1;48;2;{n};40;90m日本語\x1b[0;4m {'ab ' * (n % 40)}\x1b[0m\n"
        for n in range(120)
    ),
    # Only what stays the same from one moment to the next.
    ".config/htop/htoprc": "htop_version=3.2.2\n"
    "config_reader_min_version=3\nfields=0 48 18 1\nsort_key=0\n"
    "header_layout=two_50_50\ncolumn_meters_0=Hostname\ncolumn_meter_modes_0=2\n"
    "column_meters_1=Blank\ncolumn_meter_modes_1=2\n",
    "inner.conf": "set -g status-right ''\nset -g automatic-rename off\nset -g prefix C-a\n"
    "set -g default-command sh\n",
    ".config/fish/config.fish": "set fish_greeting\n"
    "function fish_prompt; set_color green; echo -n 'fish> '; end\n"
    "function fish_right_prompt; set_color blue; echo -n right; end\n",
}

_VI = (
    ":syntax on | set number cursorline\r",
    "\x06",
    "5\x19",
    ":vsplit\r",
    "/step_2\r",
    "Vjj",
    "d",
    "ostep\x0e",
    "\x03:set termguicolors | colorscheme desert\r",
    "\x04",
    ":set spell | split\r",
)
_EMACS = "emacs -nw -Q --eval '(setq create-lockfiles nil auto-save-default nil)' sample.py"

TOURS = [
    *(_vttest("", number) for number in "1238"),
    _vttest("6", "345"),
    _vttest("11.1.2", "234"),
    _vttest("11.5", "123456789"),
    _vttest("11.6", "2345"),
    _vttest("11.7", "23456"),
    _vttest("11.8.7", "345"),
    Tour("vim", "vim --clean -n sample.py", "step_0", _VI),
    Tour("nvim", "nvim --clean -n sample.py", "step_0", _VI),
    Tour("less", "less -R colours.txt", "line 0", (" ", "kkk", "/ab ab\r", "G", "\x1bOC", "q")),
    Tour("htop", "htop --readonly -p $idle", "PID", ("t", "h", " ", "S", "\x1bOB", "\x1b[21~")),
    Tour("nano", "nano sample.py", "step_0", ("\x16", "new 日本", "\x17", "step_3\r", "\x07")),
    Tour("emacs", _EMACS, "step_0", ("\x16", "\x183", "\x13step_2", "\r\x182", "\x00\x0e\x0e")),
    Tour("fish", "fish", "fish>", ("echo 'é日本' $x", "\r", "ec", "\x15string \t", "\t", "\x0c")),
    Tour("fzf", "fzf --ansi -m --border <colours.txt", "120/120", ("11", "\t\x0b", "\x15", "\r")),
    Tour("fzf-inline", "fzf --height 12 --reverse <sample.py", "120/120", ("ret", "\x0e", "\r")),
    Tour(
        "tmux",
        "tmux -u -S inner -f inner.conf new -n inner",
        "inner",
        ("cat colours.txt\r", "\x01%", "cat sample.py\r", '\x01"', "\x01z", "\x01z", "\x01d"),
    ),
]
