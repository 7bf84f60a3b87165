"""Commands that bind and list keys."""

import shlex

from muxd.formats.escaping import escaped
from muxd.formats.inert import plain
from muxd.frontends.tmux import grammar, key_names
from muxd.frontends.tmux.context import storable
from muxd.frontends.tmux.default_keys import OVERVIEW
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.frontends.tmux.script import Script
from muxd.frontends.tmux.syntax import MUXCTL
from muxd.operations import configuring
from muxd.operations.binding_runner import BindingRunner
from muxd.settings import FORMATS, PREFIX_TABLE, ROOT_TABLE, TMUX, Binding, is_mouse_key
from muxproto.commands.rights import INSPECT
from muxproto.text import width
from muxproto.wire.errors import MuxError, Refused


@command("bind-key")
async def bind_key(use: Invocation) -> None:
    key, table, words = _key(use.texts()[0], "unknown"), _table_named(use), use.words[1:]
    binding = use.registry.config.table(table).get(key, Binding())
    if words:
        script = use.parse(words[0]) if len(words) == 1 else grammar.parse_words(words, use)
        binding = Binding((storable(script.printed()),), TMUX)
    note = storable(use.text("N") or binding.note)
    binding = binding._replace(repeats=binding.repeats or use.has("r"), note=note)
    configuring.change(use.registry, f"keys {table}", {key: binding})


@command("unbind-key")
async def unbind_key(use: Invocation) -> None:
    table = _table_named(use)
    try:
        use.refuse_if(use.has("a") and use.words, "key given with -a")
        use.refuse_if(not (use.has("a") or use.words), "missing key")
        keys = [_key(each, "unknown") for each in use.texts()] or list(
            use.registry.config.table(table)
        )
        _check_table(use, table)
    except Refused:
        if use.has("q"):
            raise Refused("") from None
        raise
    configuring.change(use.registry, f"keys {table}", dict.fromkeys(keys, Binding()))


@command("list-keys", right=INSPECT)
async def list_keys(use: Invocation) -> None:
    only = next((_key(each, "invalid") for each in use.texts()), None)
    tables = sorted(use.registry.config.keys)
    if (given := use.text("T")) is not None:
        _check_table(use, given)
        tables = [given]
    elif use.has("N"):
        tables = [ROOT_TABLE, PREFIX_TABLE]
    rows = [
        (table, key_names.from_tables(key), binding)
        for table in tables
        for key, binding in use.registry.config.table(table).items()
        if binding and binding is not OVERVIEW and only in (None, key)
    ]
    rows.sort(key=lambda row: (tables.index(row[0]), key_names.rank(row[1])))
    lines = _notes(use, rows) if use.has("N") else _commands(use, rows)
    use.refuse_if(only and not lines, f"unknown key: {use.word(0)}")
    for line in lines[: 1 if use.has("1") else None]:
        use.print(line)


def _commands(use: Invocation, rows: list[tuple[str, str, Binding]]) -> list[str]:
    tables = max((width(table) for table, _, _ in rows), default=0)
    keys = max((width(escaped(key)) for _, key, _ in rows), default=0)
    no_repeat = "   " if any(binding.repeats for _, _, binding in rows) else ""
    return [
        f"bind-key {'-r ' if binding.repeats else no_repeat}-T {_padded(table, tables)} "
        f"{_padded(escaped(key), keys)} {_printed(use, binding)}"
        for table, key, binding in rows
    ]


def _notes(use: Invocation, rows: list[tuple[str, str, Binding]]) -> list[str]:
    rows = [row for row in rows if not is_mouse_key(row[1]) and (row[2].note or use.has("a"))]
    keys = max((width(key) for _, key, binding in rows if binding.note), default=0)
    if (start := use.text("P")) is None:
        start = "" if use.has("T") else f"{value_of(use.registry, 'prefix')} "
    return [
        f"{start if use.has('T') or table == PREFIX_TABLE else ' ' * width(start)}"
        f"{_padded(key, keys + 1)}{binding.note or _printed(use, binding)}"
        for table, key, binding in rows
    ]


def _printed(use: Invocation, binding: Binding) -> str:
    if binding.fills != TMUX:
        return " \\; ".join(f"{MUXCTL} {escaped(plain(line))}" for line in binding.commands)
    if ";" not in (line := binding.commands[0]):
        return line
    try:
        script: Script = use.parse(line)
    except MuxError:
        return line
    return script.printed(between="\\;")


@command(MUXCTL)
async def muxctl(use: Invocation, *, binding_runner: BindingRunner) -> None:
    """One word is a whole line, as in config.toml."""
    words = use.every_word()
    binding = Binding((words[0] if len(words) == 1 else shlex.join(words),), FORMATS)

    def show(_: str, lines: list[str]) -> None:
        for line in lines:
            use.print(line)

    await binding_runner.perform(binding, use.call, show)


def _key(written: str, problem: str) -> str:
    if (key := key_names.canonical(written)) is None:
        raise Refused(f"{problem} key: {written}")
    return key_names.in_tables(key)


def _table_named(use: Invocation) -> str:
    given = use.text("T")
    return storable(given) if given is not None else ROOT_TABLE if use.has("n") else PREFIX_TABLE


def _check_table(use: Invocation, table: str) -> None:
    exists = any(use.registry.config.table(table).values()) or not use.has("T")
    use.refuse_if(not exists, f"table {table} doesn't exist")


def _padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))
