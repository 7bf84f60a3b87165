"""Completes a word at the prompt as tmux does: a command, an option, a layout or a target."""

from muxd.frontends.tmux.context import CommandContext
from muxd.frontends.tmux.option_store import items_of
from muxd.frontends.tmux.syntax import every_syntax
from muxd.input.prompt import Completion
from muxd.model.objects import Session
from muxd.model.presets import PRESETS
from muxproto.commands.options import TMUX_OPTIONS

# A menu has one digit for each.
_MOST_WINDOWS = 10


def complete(
    context: CommandContext, session: Session, purpose: str, before: str, word: str
) -> Completion:
    """`session` is that of the client who is typing."""
    if purpose == "window-target":
        return _windows(context, session, "", word, "")
    flag = word[:2] if purpose != "target" else ""
    if flag not in ("-t", "-s") and purpose != "target":
        return _words(context, word, is_first=not before)
    name, colon, rest = word.removeprefix(flag).partition(":")
    sessions = context.call.sessions()
    if not colon:
        names = (each.id if name.startswith("$") else each.name for each in sessions)
        found = [f"{each}:" for each in names if each.startswith(name)]
        return Completion([flag + each for each in found], found, len(flag), ending="")
    named = next((each for each in sessions if each.name == name), None) if name else session
    return _windows(context, named, f"{named.name}:", rest, flag) if named else Completion(())


def _words(context: CommandContext, word: str, is_first: bool) -> Completion:
    known = {name for each in every_syntax().values() for name in (each.name, each.alias)}
    known |= {each.partition("=")[0] for each in items_of(context.registry, "command-alias")}
    known |= set() if is_first else {*TMUX_OPTIONS, *PRESETS}
    found = sorted(each for each in known if word and each.startswith(word))
    return Completion(found, found)


def _windows(
    context: CommandContext, session: Session, start: str, typed: str, flag: str
) -> Completion:
    windows = [each for each in session.windows if str(each.index).startswith(typed)][
        :_MOST_WINDOWS
    ]
    words = [f"{flag}{start}{each.index}" for each in windows]
    labels = [f"{start}{each.index} ({context.name_of(each)})" for each in windows]
    return Completion(words, labels, len(flag), ending="")
