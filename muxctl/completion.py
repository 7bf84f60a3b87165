"""Tab completion for shells: their scripts, and the answers that the scripts call back for.

An answer is the line `files`, which leaves the word to the shell, or the line `words` and then
one candidate on each line. No shell ever evaluates a candidate.
"""

import os
import re
import shlex

from muxctl.client import Client
from muxctl.options import HOST, OPTIONS, SOCKET, take_options
from muxproto.commands.completion import candidates, wants_file
from muxproto.wire.errors import MuxError, UsageError

SCRIPTS = {
    "bash": r"""_muxctl() {
    local kind word
    COMPREPLY=()
    {
        read -r kind
        while IFS= read -r word; do COMPREPLY+=("$word"); done
    } < <(command muxctl completion bash -- "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
    if [[ $kind == files ]] && ! compopt -o default 2>/dev/null; then  # bash 3.2 has no compopt
        while IFS= read -r word; do
            printf -v word %q "$word"
            COMPREPLY+=("$word")
        done < <(compgen -f -- "$2")
    fi
}
complete -F _muxctl muxctl
""",
    "zsh": r"""#compdef muxctl
_muxctl() {
    local -a before=("${(@Q)words[2,CURRENT-1]}") answer
    answer=(${(f)"$(command muxctl completion zsh -- "${before[@]}" "$PREFIX" 2>/dev/null)"})
    if [[ $answer[1] == files ]]; then
        compset -P '--[^=]#='
        _files
    else
        compadd -- "${(@)answer[2,-1]}"
    fi
}
if [[ $funcstack[1] == _muxctl ]]; then _muxctl "$@"; else compdef _muxctl muxctl; fi
""",
    "fish": r"""function __muxctl_answer
    set -l before (commandline -opc)
    set -l word (commandline -ct)
    command muxctl completion fish -- $before[2..] "$word" 2>/dev/null
end
complete -c muxctl -f -a '(__muxctl_answer)[2..]'
complete -c muxctl -F -n 'contains files (__muxctl_answer)[1]'
""",
}


def respond(shell: str, words: list[str] | None) -> str:
    """The shell's script, or with `words` the answer to that script's question."""
    if not words:
        return SCRIPTS[shell]
    if shell == "bash":
        found = _for_bash(line=words[0], replaced=words[-1])
    else:
        # These two match and quote by themselves, and hand over the last word still quoted.
        found = _complete(words[:-1], words[-1] if words[-1].startswith("-") else "")
    return "files\n" if found is None else "".join(f"{line}\n" for line in ["words", *found])


def _complete(before: list[str], word: str) -> list[str] | None:
    """The candidates for `word`, or None if it is a file's name."""
    try:
        given, before = take_options(before)
    except UsageError:  # the word is an option's value
        return _host_names(word) if before[-1] in HOST.flags else None
    if not before and word.startswith(f"{SOCKET.flags[-1]}="):
        return None
    if not before and word.startswith("-"):
        return [arg.flags[-1] for arg in OPTIONS if arg.flags[-1].startswith(word)]
    if wants_file(before, word):
        return None
    return candidates(before, word, lambda: _session_names(given, before[0]))


def _host_names(word: str) -> list[str]:
    from muxproto.files.hosts import configured

    try:
        return [each.host for each in configured() if each.host.startswith(word)]
    except MuxError:
        return []


def _session_names(given: dict[str, str], command: str) -> list[str]:
    """Empty for another host, since Tab must not wait for ssh or make it ask for a password."""
    if "host" in given:
        return []
    socket = given.get("socket")
    path = socket and os.path.expanduser(os.path.expandvars(socket))  # the shell has not yet
    try:
        client = Client(path)
        running = () if command == "restore" else client.list()
    except MuxError:
        return []
    saved = _saved_names(client) if command in ("attach", "kill", "restore") else []
    return [row["name"] for row in running] + saved


def _saved_names(client: Client) -> list[str]:
    """Says nothing of a damaged save or of a server that is too old to have any."""
    client.on_notice = lambda _: None
    try:
        return [row["name"] for row in client.saved() if row["state"] == "saved"]
    except MuxError:
        return []


def _for_bash(line: str, replaced: str) -> list[str] | None:
    """bash neither unquotes nor quotes, and replaces only what follows a quote, `:` or `=`."""
    words, _ = _split(line)
    found = _complete(words[1:-1], words[-1])
    kept, quote = _split(line.removesuffix(replaced))
    return found and [_quote(word[len(kept[-1]) :], quote) for word in found]


def _split(line: str) -> tuple[list[str], str]:
    """The words of an unfinished line, the last perhaps empty, and the quote that is open."""
    for quote in ("", "'", '"'):
        try:
            words = shlex.split(f"{line}\0{quote}")
        except ValueError:
            continue
        return [*words[:-1], words[-1].removesuffix("\0")], quote
    raise AssertionError("one of the quotes closes any line")


def _quote(text: str, quote: str) -> str:
    """Readline drops the opening quote if one is there already."""
    if quote == "'":
        text = text.replace("'", r"'\''")
    elif quote == '"':
        text = re.sub(r'[$`"\\]', r"\\\g<0>", text).replace("!", r'"\!"')
    else:
        text = re.sub(r"[^\w%+,./:=@\x80-\U0010ffff-]", r"\\\g<0>", text)
    return f"{quote}{text}{quote}"
