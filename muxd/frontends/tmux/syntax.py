"""The name, alias, flags and arguments of each of tmux 3.6's commands, and of 3.7's new-pane."""

import re
from functools import cache
from typing import NamedTuple

from muxproto.commands.catalogue import COMMANDS
from muxproto.wire.errors import UsageError

# As `list-commands` prints them. The flags and the number of arguments are read from these.
_USAGES = """\
attach-session (attach) [-dErx] [-c working-directory] [-f flags] [-t target-session]
bind-key (bind) [-nr] [-T key-table] [-N note] key [command [argument ...]]
break-pane (breakp) [-abdP] [-F format] [-n window-name] [-s src-pane] [-t dst-window]
capture-pane (capturep) [-aCeJMNpPqT] [-b buffer-name] [-E end-line] [-S start-line]
    [-t target-pane]
choose-buffer [-NrZ] [-F format] [-f filter] [-K key-format] [-O sort-order] [-t target-pane]
    [template]
choose-client [-NrZ] [-F format] [-f filter] [-K key-format] [-O sort-order] [-t target-pane]
    [template]
choose-tree [-GNrswZ] [-F format] [-f filter] [-K key-format] [-O sort-order] [-t target-pane]
    [template]
clear-prompt-history (clearphist) [-T prompt-type]
clock-mode [-t target-pane]
command-prompt [-1bFkliN] [-I inputs] [-p prompts] [-t target-client] [-T prompt-type] [template]
confirm-before (confirm) [-by] [-c confirm-key] [-p prompt] [-t target-client] command
copy-mode [-deHMqSu] [-s src-pane] [-t target-pane]
customize-mode [-NZ] [-F format] [-f filter] [-t target-pane]
delete-buffer (deleteb) [-b buffer-name]
detach-client (detach) [-aP] [-E shell-command] [-s target-session] [-t target-client]
display-menu (menu) [-MO] [-b border-lines] [-c target-client] [-C starting-choice]
    [-H selected-style] [-s style] [-S border-style] [-t target-pane] [-T title] [-x position]
    [-y position] name [key] [command] ...
display-message (display) [-aCIlNpv] [-c target-client] [-d delay] [-F format] [-t target-pane]
    [message]
display-popup (popup) [-BCEkN] [-b border-lines] [-c target-client] [-d start-directory]
    [-e environment] [-h height] [-s style] [-S border-style] [-t target-pane] [-T title] [-w width]
    [-x position] [-y position] [shell-command [argument ...]]
display-panes (displayp) [-bN] [-d duration] [-t target-client] [template]
find-window (findw) [-CiNrTZ] [-t target-pane] match-string
has-session (has) [-t target-session]
if-shell (if) [-bF] [-t target-pane] shell-command command [command]
join-pane (joinp) [-bdfhv] [-l size] [-s src-pane] [-t dst-pane]
kill-pane (killp) [-a] [-t target-pane]
kill-session [-aC] [-t target-session]
kill-window (killw) [-a] [-t target-window]
last-pane (lastp) [-deZ] [-t target-window]
last-window (last) [-t target-session]
link-window (linkw) [-abdk] [-s src-window] [-t dst-window]
list-buffers (lsb) [-F format] [-f filter]
list-clients (lsc) [-F format] [-f filter] [-t target-session]
list-commands (lscm) [-F format] [command]
list-keys (lsk) [-1aN] [-P prefix-string] [-T key-table] [key]
list-panes (lsp) [-as] [-F format] [-f filter] [-t target-window]
list-sessions (ls) [-F format] [-f filter]
list-windows (lsw) [-a] [-F format] [-f filter] [-t target-session]
load-buffer (loadb) [-b buffer-name] [-t target-client] path
lock-client (lockc) [-t target-client]
lock-server (lock)
lock-session (locks) [-t target-session]
move-pane (movep) [-bdfhv] [-l size] [-s src-pane] [-t dst-pane]
move-window (movew) [-abdkr] [-s src-window] [-t dst-window]
new-pane (newp) [-bdEfhIkLPvZ] [-c start-directory] [-e environment] [-F format] [-l size]
    [-m message] [-p percentage] [-s style] [-S active-border-style] [-R inactive-border-style]
    [-x width] [-y height] [-X x-position] [-Y y-position] [-t target-pane] [shell-command
    [argument ...]]
new-session (new) [-AdDEPX] [-c start-directory] [-e environment] [-F format] [-f flags]
    [-n window-name] [-s session-name] [-t target-session] [-x width] [-y height] [shell-command
    [argument ...]]
new-window (neww) [-abdkPS] [-c start-directory] [-e environment] [-F format] [-n window-name]
    [-t target-window] [shell-command [argument ...]]
next-layout (nextl) [-t target-window]
next-window (next) [-a] [-t target-session]
paste-buffer (pasteb) [-dpr] [-s separator] [-b buffer-name] [-t target-pane]
pipe-pane (pipep) [-IOo] [-t target-pane] [shell-command]
previous-layout (prevl) [-t target-window]
previous-window (prev) [-a] [-t target-session]
refresh-client (refresh) [-cDlLRSU] [-A pane:state] [-B name:what:format] [-C XxY] [-f flags]
    [-r pane:report] [-t target-client] [adjustment]
rename-session (rename) [-t target-session] new-name
rename-window (renamew) [-t target-window] new-name
resize-pane (resizep) [-DLMRTUZ] [-x width] [-y height] [-t target-pane] [adjustment]
resize-window (resizew) [-aADLRU] [-x width] [-y height] [-t target-window] [adjustment]
respawn-pane (respawnp) [-k] [-c start-directory] [-e environment] [-t target-pane] [shell-command
    [argument ...]]
respawn-window (respawnw) [-k] [-c start-directory] [-e environment] [-t target-window]
    [shell-command [argument ...]]
rotate-window (rotatew) [-DUZ] [-t target-window]
run-shell (run) [-bCE] [-c start-directory] [-d delay] [-t target-pane] [shell-command]
save-buffer (saveb) [-a] [-b buffer-name] path
select-layout (selectl) [-Enop] [-t target-pane] [layout-name]
select-pane (selectp) [-DdeLlMmRUZ] [-T title] [-t target-pane]
select-window (selectw) [-lnpT] [-t target-window]
send-keys (send) [-FHKlMRX] [-c target-client] [-N repeat-count] [-t target-pane] [key ...]
send-prefix [-2] [-t target-pane]
server-access [-adlrw] [-t target-pane] [user]
set-buffer (setb) [-aw] [-b buffer-name] [-n new-buffer-name] [-t target-client] [data]
set-environment (setenv) [-Fhgru] [-t target-session] variable [value]
set-hook [-agpRuw] [-t target-pane] hook [command]
set-option (set) [-aFgopqsuUw] [-t target-pane] option [value]
set-window-option (setw) [-aFgoqu] [-t target-window] option [value]
show-buffer (showb) [-b buffer-name]
show-environment (showenv) [-hgs] [-t target-session] [variable]
show-hooks [-gpw] [-t target-pane] [hook]
show-messages (showmsgs) [-JT] [-t target-client]
show-options (show) [-AgHpqsvw] [-t target-pane] [option]
show-prompt-history (showphist) [-T prompt-type]
show-window-options (showw) [-gv] [-t target-window] [option]
source-file (source) [-Fnqv] [-t target-pane] path ...
split-window (splitw) [-bdefhIPvZ] [-c start-directory] [-e environment] [-F format] [-l size]
    [-t target-pane] [shell-command [argument ...]]
start-server (start)
suspend-client (suspendc) [-t target-client]
swap-pane (swapp) [-dDUZ] [-s src-pane] [-t dst-pane]
swap-window (swapw) [-d] [-s src-window] [-t dst-window]
switch-client (switchc) [-ElnprZ] [-c target-client] [-t target-session] [-T key-table]
unbind-key (unbind) [-anq] [-T key-table] key
unlink-window (unlinkw) [-k] [-t target-window]
wait-for (wait) [-L|-S|-U] channel
"""
# The flags that tmux takes and does not list. One with a colon takes a value.
_UNLISTED = {
    **dict.fromkeys(("choose-buffer", "choose-client", "choose-tree", "customize-mode"), "y"),
    **dict.fromkeys(("join-pane", "move-pane", "split-window"), "p:"),
    "load-buffer": "w",
    "refresh-client": "F:",
    "run-shell": "s:",
    "select-pane": "gP:",
    "switch-client": "F",
}
# The tmux commands that are only another spelling of a native one, which has their usage line.
SPELLED = {each.tmux.name: (each, each.tmux) for each in COMMANDS.values() if each.tmux}
# Not one of tmux's. It runs a line of muxd's own, and is how such a binding is listed.
MUXCTL = "muxctl"
_FLAGS = re.compile(r"\[-([\w|-]+)( [^\]]+)?\] ?")


class Syntax(NamedTuple):
    """One command. `flags` says of each whether it takes a value. `most` arguments may be None."""

    name: str
    alias: str
    usage: str
    flags: dict[str, bool]
    least: int
    most: int | None


@cache
def every_syntax() -> dict[str, Syntax]:
    lines = _USAGES.replace("\n    ", " ").splitlines()
    lines += (spelling.usage for _, spelling in SPELLED.values())
    return {each.name: each for each in sorted(map(_syntax, lines), key=lambda each: each.name)}


@cache
def find_syntax(written: str) -> Syntax:
    """By its name, its alias, or the start of its name."""
    if written == MUXCTL:
        return _syntax(f"{MUXCTL} command [argument ...]")
    known = every_syntax().values()
    found = [each for each in known if written and written in (each.name, each.alias)]
    found = found or [each for each in known if each.name.startswith(written)]
    if len(found) > 1:
        names = ", ".join(each.name for each in found)
        raise UsageError(f"ambiguous command: {written}, could be: {names}")
    if not found:
        raise UsageError(f"unknown command: {written}")
    return found[0]


def _syntax(line: str) -> Syntax:
    name, _, usage = line.partition(" ")
    alias, usage = usage[1:].split(")", 1) if usage.startswith("(") else ("", usage)
    flags = {each[0]: each[1:] == ":" for each in re.findall(r"\w:?", _UNLISTED.get(name, ""))}
    for letters, value in _FLAGS.findall(usage):
        flags |= dict.fromkeys(filter(str.isalnum, letters), bool(value))
    arguments = _FLAGS.sub("", usage).split()
    least = sum(not word.startswith(("[", ".")) for word in arguments)
    return Syntax(
        name, alias, usage.strip(), flags, least, None if "..." in usage else len(arguments)
    )
