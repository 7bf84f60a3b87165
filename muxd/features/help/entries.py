"""What the palette offers one client: described commands, its bindings, places, and the rest."""

import shlex
from collections.abc import Iterator

from muxd.features.help.ranking import Entry, words_of
from muxd.input.actions import Run, typed
from muxd.input.describing import describe
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.settings import (
    COPY_TABLE,
    DEFAULTS,
    PREFIX_TABLE,
    ROOT_TABLE,
    Binding,
    Config,
    is_mouse_key,
)
from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.descriptions import DESCRIPTIONS, YOURS, Description
from muxproto.ui.keynames import spelled_out
from muxproto.ui.listing import Choice

# The palette is open already, and only muxctl can suspend itself.
_LEFT_OUT = ("palette", "suspend")
# These are offered only by their descriptions, which ask before they end anything.
_DESTRUCTIVE = ("shutdown", "respawn", "clear-history")
# A command's summary has many words, and is a last resort. So it counts for less.
_OF_A_COMMAND = 0.5
# Between equal matches, a name that the user gave is more likely to be meant, and a key yet more.
_OF_A_PLACE = 1.01
_OF_A_KEY = 1.02
_OF_A_BASIC_KEY = 1.04


def bound_keys(config: Config, client: Client) -> Iterator[tuple[str, str, Binding]]:
    """Each binding's last key, all that is pressed for it, and itself."""
    own = client.session.options
    tables = {
        spelled_out(prefix): config.after_prefix(own) for prefix in config.prefixes(own)[:1]
    } | {"": config.table(config.option("key_table", own))}
    for name, table in config.keys.items():
        if name not in (PREFIX_TABLE, ROOT_TABLE) and not name.startswith(COPY_TABLE):
            tables[config.keys_for(f"table {name}", own) or f"({name})"] = table
    for first, table in tables.items():
        for key, binding in table.items():
            if binding and not is_mouse_key(key):
                yield key, f"{first} {spelled_out(key)}".strip(), binding


def keys_by_line(config: Config, client: Client) -> dict[str, tuple[str, str]]:
    """For each described line that has a key: the last key, and all. The user's own come first."""
    found: dict[str, tuple[str, str]] = {}
    usual = DEFAULTS.table(PREFIX_TABLE)
    bound = sorted(bound_keys(config, client), key=lambda each: each[0] in usual)
    for key, keys, binding in bound:
        found.setdefault(describe(binding).line, (key, keys))
    return found


def of_keys(config: Config, client: Client) -> list[Entry]:
    """The table of descriptions, each with its key, and then the user's own bindings."""
    keys = keys_by_line(config, client)
    entries = [
        _entry(each, keys.get(each.line, ("", ""))[1], Binding((each.line,)))
        for each in DESCRIPTIONS
        if each.text and each.line not in _LEFT_OUT
    ]
    known = {each.line: each.text for each in DESCRIPTIONS}
    for _, pressed, binding in bound_keys(config, client):
        found = describe(binding)
        is_own = found.group == YOURS or (binding.note and found.text != known[found.line])
        if is_own and found.line not in _LEFT_OUT:
            own = found._replace(keywords=" ".join(binding.commands))
            entries.append(_entry(own, pressed, binding))
    return entries


def of_places(registry: Registry, client: Client) -> list[Entry]:
    entries = []
    for session in registry.running():
        if not client.grant.covers(session.name):
            continue
        places = {session.name: (session.name, "session")}
        for window in session.windows:
            target = f"{session.name}:{window.index}"
            places[target] = (f"{target} {window.label}", "window")
        for target, (name, kind) in places.items():
            run = typed(shlex.join(["switch", "--", target]))
            choice = Choice(f"place {target}", f"Go to {kind} {name}", extra=run)
            entries.append(
                Entry(choice, words_of(name), words_of(f"go switch {kind}"), _OF_A_PLACE)
            )
    for window in client.session.windows:
        for pane in (each for each in window.floats if not window.shows(each)):
            name = " ".join(dict.fromkeys((str(pane.options.get("pane_name", "")), pane.command)))
            text = f"Show the hidden pane {name.strip()}"
            choice = Choice(f"place {pane.id}", text, extra=typed(f"float {pane.id} --show"))
            entries.append(Entry(choice, words_of(text), words_of("floating float"), _OF_A_PLACE))
    return entries


def of_commands() -> list[Entry]:
    """Each opens the prompt with its name, since any may need more, or be a danger."""
    entries = []
    for name, command in COMMANDS.items():
        if not command.needs and name not in _LEFT_OUT + _DESTRUCTIVE:
            run = typed(shlex.join(["prompt", f"--initial={name} "]))
            choice = Choice(f"command {name}", command.summary, remark=f":{name}", extra=run)
            entries.append(Entry(choice, words_of(name), words_of(command.summary), _OF_A_COMMAND))
    return entries


def _entry(description: Description, keys: str, binding: Binding) -> Entry:
    text, keywords = description.text, description.keywords
    choice = Choice(f"{keys} {text}", text, remark=keys, extra=Run(binding))
    weight = _OF_A_BASIC_KEY if description.basic else _OF_A_KEY if keys else 1.0
    strong = " ".join([text, *keywords.split()[:2]])
    return Entry(choice, words_of(strong), words_of(keywords), weight)
