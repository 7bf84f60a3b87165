"""The commands and options of muxd/features/attention/."""

from muxproto.commands.arguments import SECONDS, TEXT, Arg, Command, Kind, one_of
from muxproto.commands.option import ANY_NUMBER, PANE, SERVER, SESSION, WINDOW, Option
from muxproto.commands.rights import INSPECT, MANAGE
from muxproto.commands.table.common import JSON, STATE

_PERCENT = Kind(int, lambda value: type(value) is int and 0 <= value <= 100, "0 to 100")
_WHICH = ("none", "any", "current", "other")
_ABOUT = Arg("target", "-t --target TARGET", TEXT, "the pane (default: the one that this runs in)")

COMMANDS = [
    Command(
        "state",
        "Say what a pane's program is doing",
        Arg("state", "STATE", STATE, STATE.rule, required=True),
        Arg("text", "TEXT", TEXT, "a line that says more"),
        Arg("progress", "--progress PERCENT", _PERCENT, "how far along it is"),
        _ABOUT,
        examples=["state blocked 'Deploy to production?'", "state working --progress 40"],
        right=MANAGE,
    ),
    Command(
        "notify",
        "Send a desktop notification to the attached terminal, now or at the next attach",
        Arg("text", "TEXT", TEXT, "the text", required=True),
        Arg("title", "--title TEXT", TEXT, "a title"),
        _ABOUT,
        examples=["notify 'The backup has finished'"],
        right=MANAGE,
    ),
    Command("overview", "List every pane by how much it needs you, to go to one", right=INSPECT),
    Command("next-waiting", "Go to the next pane that needs you", right=INSPECT),
    Command(
        "notifications",
        "Wait for notifications and take them, as an attached muxctl does from its other hosts",
        Arg("machine", "MACHINE", TEXT, "the name of the machine that shows them", required=True),
        Arg("after", "--after MARK", TEXT, "the `mark` of the last answer, which confirms that"),
        Arg("caller", "", TEXT, "tells this caller from others on its machine"),
        Arg("idle", "", SECONDS, "how long ago the user last pressed a key there"),
        JSON,
        prints="mark",
    ),
    Command(
        "sidebar",
        "Dock the overview beside a client's panes, or close it",
        Arg("state", "STATE", one_of("on", "off"), "on or off (default: the other)"),
        examples=["sidebar", "sidebar on"],
        right=INSPECT,
    ),
]

# fmt: off
OPTIONS = [
    Option("done_after", PANE, range(86_401), 10,
           "Seconds that a command must run for its end to count as `done`", ""),
    Option("prompt_patterns", PANE, "patterns", (),
           "Regular expressions for the questions at which a program is `blocked`", ""),
    Option("mark_unread", PANE, "switch", True,
           "In copy mode, show where the output starts that came while you were away", "",
           in_tmux=False),
    Option("attention_marks", SESSION, "switch", True,
           "Mark what needs you in the status line and on borders", ""),
    Option("sidebar", SESSION, "switch", False,
           "Whether the sidebar is open, until the command `sidebar` says otherwise", ""),
    Option("sidebar_width", SESSION, range(12, 201), 30,
           "Its columns, up to a third of the terminal's", ""),
    Option("notify_blocked", PANE, "switch", True, "Notify when a pane becomes `blocked`", ""),
    Option("notify_error", PANE, "switch", True, "The same for `error`", ""),
    Option("notify_done", PANE, "switch", True, "The same for `done`", ""),
    Option("notify_in_focus", PANE, "switch", False,
           "Send those three even for a pane that a client has focused", ""),
    Option("away_after", SERVER, range(86_401), 300,
           "Seconds without a key after which you count as away; 0 is never", ""),
    Option("notify_program", PANE, "switch", True,
           "Pass on a program's own notifications: OSC 9, 99 and 777", ""),
    Option("notify_command", PANE, "switch", True, "Pass on those of `muxctl notify`", ""),
    Option("notify_with", SESSION,
           ("auto", "osc777", "osc9", "osc99", "bell", "message", "none"), "auto",
           "How the session's clients get a notification. `auto` goes by the terminal's name",
           ""),
    Option("monitor_activity", WINDOW, "switch", True,
           "Flag a window that prints while out of view", in_tmux=False),
    Option("monitor_bell", WINDOW, "switch", True,
           "Flag a window that rings while out of view"),
    Option("monitor_silence", WINDOW, ANY_NUMBER, 0,
           "Flag a window that has printed nothing for so many seconds; 0 is never"),
    Option("activity_action", SESSION, _WHICH, "other",
           "Which windows' activity causes an alert: `other` is those out of view"),
    Option("bell_action", SESSION, _WHICH, "any", "Which windows' bells are passed on"),
    Option("silence_action", SESSION, _WHICH, "any", "Which windows' silence causes an alert",
           in_tmux="other"),
    Option("visual_bell", SESSION, ("off", "on", "both"), "off",
           "Show a message in place of a bell, or with `both` beside it"),
    Option("visual_activity", SESSION, ("off", "on", "both"), "off",
           "Also show a message for activity. With `both`, the bell rings too"),
    Option("visual_silence", SESSION, ("off", "on", "both"), "off",
           "Also show a message for silence. With `both`, the bell rings too"),
]
# fmt: on
