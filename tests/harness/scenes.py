"""Ordinary things to do in tmux. After each step, muxd's screen must be the same as tmux's."""

from harness.stage import Command, Resize, Scene, SecondTerminal

P = "\x02"  # the prefix
ESC = "\x1b"
UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
LINES = "".join(f"line {n} of foo.bar (baz {n * 37:04})\n" for n in range(1, 61))
PROSE = (
    "def total(items):\n    return sum([each.price for each in items])\n\n"
    "a long line that has to wrap, since it is a good deal wider than the terminal is\n"
    "\x1b[1;31mred\x1b[0m \x1b[44mblue\x1b[0m 漢字 2027-01-02 abc a.c\n\nend\n"
)
VI = "set -g mode-keys vi\n"
MOUSE = "set -g mouse on\n"
THREE = [P + "%", P + '"']
TREE = [P + "%", P + "c", Command("new-session -d -s other -n w; select-window -t main:0")]
ITEMS = "One o 'display one' '' '-Off' x '' '#[fg=red]Two' C-t 'display two' Three '' 'display 3'"
THEME = """\
set -g status-style bg=#1e1e2e,fg=#cdd6f4
set -g status-left '#[fg=black,bg=green,bold] #S #[default] '
set -g status-left-length 30
set -g status-right '#[fg=colour245]#{pane_width}x#{pane_height} #[reverse] #P '
set -g window-status-format '#[fg=colour244] #I #W#F '
set -g window-status-current-format '#[bg=magenta,fg=black] #I #[bg=colour236,fg=white] #W#F '
set -g window-status-separator '#[fg=blue]|'
set -g pane-border-style fg=colour240
set -g pane-active-border-style fg=magenta,bg=colour235
set -g message-style bg=blue,fg=white,bold
set -g mode-style bg=cyan,fg=black
"""


def down(x, y, button=0):
    return f"\x1b[<{button};{x + 1};{y + 1}M"


def up(x, y, button=0):
    return f"\x1b[<{button};{x + 1};{y + 1}m"


def drag(x, y, button=0):
    return down(x, y, button + 32)


def click(x, y, button=0):
    return down(x, y, button) + up(x, y, button)


WHEEL_UP, WHEEL_DOWN = down(5, 5, 64), down(5, 5, 65)
SHOW_BUFFER = Command("display '#{buffer_size} #{buffer_sample}'")

# fmt: off
SCENES = {
    "splits": Scene("", [*THREE, P + LEFT, P + "z", P + "z", P + "m", P + "o"]),
    "two panes share a border": Scene("", [P + "%", P + "o", P + " ", P + "o"]),
    "a theme": Scene(THEME, [P + "c", *THREE, P + "l", P + ":", ESC]),
    "titles on top": Scene("set -g pane-border-status top", [*THREE, P + "z", P + "z", P + "E"]),
    "titles below": Scene(
        "set -g pane-border-status bottom\nset -g pane-border-lines double\n"
        "set -g pane-border-format '#[align=right]#P#[align=centre,fg=red] #T '",
        [P + '"', P + "%", Command("resize-pane -y 3"), Command("select-layout tiled")]),
    "kinds of border": Scene("", [
        *THREE, *(Command(f"set -g pane-border-lines {each}")
                  for each in ("heavy", "simple", "number", "spaces"))]),
    "arrows on borders": Scene("set -g pane-border-indicators both", [
        *THREE, P + UP, P + LEFT, Command("set -g pane-border-indicators off; kill-pane")]),
    "tinted panes": Scene(
        "set -g window-style fg=colour247,bg=colour236\nset -g window-active-style bg=black",
        [P + "%", P + "o", P + "["], PROSE.replace("漢字", "")),
    "a full status line": Scene("set -g status-left '[a long name] '", [
        Command("neww; " * 11 + "selectw -t 5"), P + "0", Command("selectw -t 11"),
        Command("set -g status-justify centre"), Command("set -g status-justify right")]),
    "a justified status line": Scene("set -g status-position top", [
        P + "c", *(Command(f"set -g status-justify {each}")
                   for each in ("centre", "right", "absolute-centre"))]),
    "three status rows": Scene(
        "set -g status 3\nset -g message-line 1\n"
        "set -g status-format[2] '#[fill=blue]left#[align=centre,bold]mid#[align=right]end'",
        [P + "%", Command("display hello"), "x", P + ":", "abc"]),
    "no status line": Scene("set -g status off", [P + "%", Command("display hi"), P + ":", ESC]),
    "messages": Scene("", [
        Command("display '#[fg=red,bold]styled #[align=right]#S'"), "x",
        Command(f"display '{'long ' * 20}'"), P + ":", "nonsense\r", P + "l", P + ";"]),
    "the prompt": Scene("", [
        P + ":", "set -g foo.bar baz", "\x17", "\x1bb\x02", "\x19", "\x01\x1bf\x14", "\x0b",
        "x" * 70, "\x15display first\r", P + ":", UP, DOWN]),
    "the prompt with vi's keys": Scene("set -g status-keys vi", [
        P + ":", "one two.three four", ESC, "bb", "x", "0w", "D", "A!", ESC, "q"]),
    "completion": Scene("", [
        P + "c", P + ":", "spl\t", "\t", "1", "\x15set -g status-l\t", "\t", DOWN, "\r",
        "\x15selectw -t\t", "\t", "1", ESC, P + "'", "\t", ESC]),
    "questions": Scene("", [
        P + ",", "x\r", P + "$", ESC, P + "%", P + "x", "n", P + "&", "n",
        Command("command-prompt -p '#[bold]a?,b?' -I 1,2 'display %1%2'"), "\r", "3\r"]),
    "pane numbers": Scene("set -g display-panes-colour green", [
        *THREE, P + "q", "0", P + "q", "!", Command("display-panes 'kill-pane -t %%'"), "1"]),
    "numbers in small panes": Scene("", [
        Command("splitw cat; selectl tiled; " * 11), P + "q", "a"]),
    "the clock": Scene("set -g clock-mode-colour red", [
        P + "t", "x", P + "%", P + "%", P + "t"], is_timed=True),
    "a dead pane": Scene("set -g remain-on-exit on\n"
                         "set -g remain-on-exit-format '#[fg=red]dead #{pane_dead_status}'",
                         [Command("splitw -h 'echo bye; read x; exit 3'"), "\r", P + "o"]),
    "an empty pane": Scene("", [Command("splitw -h ''"), "x", P + "x", "y"]),
    "scrollbars": Scene("set -g pane-scrollbars on", [
        P + "[", "\x1b[5~", "\x1b<", "q", P + "%",
        Command("set -g pane-scrollbars-position left"),
        Command("set -g pane-scrollbars off")], LINES),
    "modal scrollbars": Scene(
        MOUSE + "set -g pane-scrollbars modal\nset -g pane-scrollbars-style fg=red,bg=blue,width=2",
        [P + "[", click(59, 1), down(59, 10), drag(59, 9), drag(59, 3), up(59, 3), "q"], LINES),
    "a smaller second terminal": Scene("set -g window-size smallest", [
        P + "%", SecondTerminal(40, 10), Command("set -g fill-character x; refresh-client")]),
    "a window larger than the terminal": Scene(
        "set -g status-right '#{window_offset_x},#{window_offset_y}'",
        [Command("resize-window -x 100 -y 30"), *THREE, P + "\x1b[1;2D", P + "\x1b[3~"]),
    "a popup": Scene("", [
        Command("popup -T ' title ' 'echo inside; cat'"), "typed" + P + "d\r", ESC,
        Command("popup -E -w 30 -h 50% -x 2 -y S -B 'read x'"), "\r",
        Command("popup -k 'echo done'"), "x"]),
    "a styled popup": Scene("set -g popup-border-lines rounded\nset -g popup-style bg=blue", [
        Command("popup -S fg=red -T '#[align=centre,bold]mid' 'echo inside; cat'"),
        Command("popup -b double -s bg=green -T other"), Command("popup -C")]),
    "a popup and the mouse": Scene(MOUSE, [
        Command("popup -w 20 -h 6 -x 10 -y 10 cat"), down(15, 4) + drag(16, 4) + drag(25, 6),
        up(25, 6), down(2, 1, 2), "C", down(2, 1, 2), "q"]),
    "a menu": Scene("", [
        Command(f"menu -T '#[align=centre,fg=blue]title' {ITEMS}"), DOWN, "G", "\r",
        Command(f"menu -x 0 -y S -C 2 {ITEMS}"), "\x14"]),
    "a styled menu": Scene(
        "set -g menu-style bg=blue\nset -g menu-selected-style bg=red,bold\n"
        "set -g menu-border-style fg=green\nset -g menu-border-lines heavy",
        [Command(f"menu {ITEMS}"), "q", Command(f"menu -b padded -s fg=red -H bg=cyan {ITEMS}")]),
    "the menus of the default keys": Scene("", [P + "%", P + ">", "q", P + "<", "q"],
                                           size=(70, 22)),
    "a menu under the mouse": Scene(MOUSE, [
        down(5, 0, 2), drag(6, 3, 2), up(50, 20, 2), down(9, 23, 2), drag(12, 21, 2),
        up(12, 21, 2)], size=(70, 24)),
    "copy mode with emacs's keys": Scene("", [
        P + "[", UP * 3, "\x01\x1bf", "\x00\x1bf\x1bf", "\x0e", "\x1bw", SHOW_BUFFER,
        P + "[", "\x1b<", "\x1b3", "\x06", "R\x00", DOWN + RIGHT * 3, "\x07", "q"], PROSE),
    "copy mode with vi's keys": Scene(VI, [
        P + "[", "g", "ww", " e", "j", "o", "\r", SHOW_BUFFER, P + "[", "gj^", " $", "\r",
        SHOW_BUFFER, P + "[", "gjjjV", "j", "k", "\r", SHOW_BUFFER], PROSE),
    "motions": Scene(VI, [
        P + "[", "g", "f", "(", "%", "j", "%", "}", "j$", "b", "3", "k", "W", "E",
        "t", "c", ";", "L", "M", "X", "H", "\x1bx", "v ", "jll"], PROSE),
    "scrolling": Scene(VI, [
        P + "\x1b[5~", "\x15", "\x19", "z", "\x06", ":", "20\r", "g", "G", "P",
        Command("send -X scroll-top"), "kkk", Command("send -X scroll-bottom")], LINES),
    "searching": Scene(VI, [
        P + "[", "?", "foo\r", "n", "N", "?", "[[:digit:]]{4}\r", "/", "line 1.?\r", "n",
        "*", "?", "absent\r", ESC], LINES),
    "searching as one types": Scene("set -g copy-mode-match-style bg=green", [
        P + "[", "\x12", "line", " 4", "\x12", "\x7f", "\r", "\x13", "baz", "\x13", "\r", DOWN],
        LINES),
    "a selection that has stopped": Scene(
        VI + "set -g copy-mode-selection-style bg=blue\nset -g word-separators ' '",
        [P + "[", "gjw", Command("send -X select-word"), Command("send -X stop-selection"), "jj",
         Command("send -X copy-selection-no-clear"), SHOW_BUFFER], PROSE),
    "the wheel": Scene(MOUSE, [WHEEL_UP, WHEEL_UP, WHEEL_UP, WHEEL_DOWN, WHEEL_DOWN], LINES),
    "selecting with the mouse": Scene(MOUSE, [
        down(4, 1), drag(5, 1), drag(10, 3), up(10, 3), SHOW_BUFFER], PROSE),
    "clicks": Scene(MOUSE, [
        P + "c", P + "%", click(3, 3), "a", down(30, 4) + drag(31, 4), drag(40, 4), up(40, 4), "b",
        click(9, 15), down(9, 15, 65)]),
    "copy mode in a pane that is resized": Scene("", [
        P + "[", UP * 20, Resize(40, 12), "q"], LINES),
    "a command's output": Scene("", [
        P + ":", "list-windows -F '#I #W'\r", "q", P + ":", "run 'seq 40'\r", DOWN,
        "\x1b[6~", "q"]),
    "the tree of sessions": Scene("", [
        *TREE, P + "s", DOWN, RIGHT, "k", "l", "j", "\r"], size=(80, 24)),
    "the tree of windows": Scene("", [
        *TREE, P + "w", "l", "j", "O", "r", "v", "v", "\x1b-", "\x1b+", "G", "q"], size=(80, 24)),
    "tags in the tree": Scene("", [
        *TREE, P + "w", "tt", ":", "rename-window -t '%%' tagged\r", "T", "x", "n", "\x14", "X",
        "n", "gj", "J"], size=(80, 24)),
    "filters in the tree": Scene("", [
        *TREE, Command("choose-tree -N -O name -F '#W #{pane_id}' -f '#{m:*r*,#W}'"), "f",
        "\x15\r", "/", "other\r", "q", P + "f", "new\r"], size=(80, 24)),
    "synchronized panes": Scene("", [
        P + "%", Command("setw synchronize-panes on"), "both\r", P + "z", "zoomed\r", P + "z",
        Command("copy-mode -t 0"), "beside\r", Command("copy-mode -q -t 0")]),
    "a click after the prefix": Scene(MOUSE, [P + "%", P, click(3, 3), "c"]),
    "a count before the prefix": Scene(VI, [P + "[", "2", P, P, " ", "k"], LINES),
    "the wheel during a drag": Scene(MOUSE + VI, [
        WHEEL_UP, WHEEL_UP, WHEEL_UP, down(5, 5), drag(6, 5), drag(8, 8), WHEEL_DOWN, drag(9, 9),
        up(9, 9), SHOW_BUFFER], LINES),
    "a junction is dragged": Scene(MOUSE, [
        *THREE, down(30, 7) + drag(31, 6), drag(40, 3), up(40, 3)]),
    "the note of a key": Scene("bind -N 'a note' y new", [P + "/", "y", "x"]),
    "no alternate screen": Scene("set -g alternate-screen off", [P + "%"],
                                 "one\n\x1b[?1049htwo\n\x1b[?1049l three\n"),
    "the list of buffers": Scene("", [
        Command("setb one; setb -b named 'two\tlines\nhere'; setb three"), P + "=", "j", "O", "d",
        "g", "\r"], size=(80, 24)),
}
# fmt: on
