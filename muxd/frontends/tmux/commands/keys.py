"""Commands that bind and list keys."""

import shlex

from muxd.formats.escaping import escaped
from muxd.formats.inert import inert, plain
from muxd.frontends.tmux import grammar, key_names
from muxd.frontends.tmux.context import storable
from muxd.frontends.tmux.default_keys import OWN_KEYS
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.frontends.tmux.syntax import MUXCTL
from muxd.operations import configuring
from muxd.operations.binding_runner import BindingRunner
from muxd.settings import FORMATS, PREFIX_TABLE, ROOT_TABLE, TMUX, Binding, is_mouse_key
from muxd.view.scene import StatusMessage
from muxproto.commands.rights import INSPECT
from muxproto.text import width
from muxproto.wire.errors import MuxError, Refused


@command("bind-key")
async def bind_key(cmd: Invocation) -> None:
    key = _key(cmd.texts()[0], "unknown")
    table = _table_named(cmd)
    words = cmd.words[1:]
    binding = cmd.registry.config.table(table).get(key, Binding())
    if words:
        script = cmd.parse(words[0]) if len(words) == 1 else grammar.parse_words(words, cmd)
        binding = Binding((storable(script.printed()),), TMUX)
    note = storable(cmd.text("N") or binding.note)
    binding = binding._replace(repeats=binding.repeats or cmd.has("r"), note=note)
    configuring.change(cmd.registry, f"keys {table}", {key: binding})


@command("unbind-key")
async def unbind_key(cmd: Invocation) -> None:
    table = _table_named(cmd)
    try:
        cmd.refuse_if(cmd.has("a") and cmd.words, "key given with -a")
        cmd.refuse_if(not (cmd.has("a") or cmd.words), "missing key")
        keys = [_key(each, "unknown") for each in cmd.texts()] or list(
            cmd.registry.config.table(table)
        )
        _check_table(cmd, table)
    except Refused:
        if cmd.has("q"):
            raise Refused("") from None
        raise
    configuring.change(cmd.registry, f"keys {table}", dict.fromkeys(keys, Binding()))


@command("list-keys", right=INSPECT)
async def list_keys(cmd: Invocation) -> None:
    only = next((_key(each, "invalid") for each in cmd.texts()), None)
    tables = sorted(cmd.registry.config.keys)
    if (given := cmd.text("T")) is not None:
        _check_table(cmd, given)
        tables = [given]
    elif cmd.has("N"):
        tables = [ROOT_TABLE, PREFIX_TABLE]
    rows = [
        (table, key_names.from_tables(key), binding)
        for table in tables
        for key, binding in cmd.registry.config.table(table).items()
        if binding and binding is not OWN_KEYS.get(key) and only in (None, key)
    ]
    rows.sort(key=lambda row: (tables.index(row[0]), key_names.rank(row[1])))
    lines = _notes(cmd, rows) if cmd.has("N") else _commands(cmd, rows)
    cmd.refuse_if(only and not lines, f"unknown key: {cmd.word(0)}")
    if cmd.has("1") and cmd.has("N") and (client := cmd.call.client) and not client.is_control:
        cmd.viewer(client).show_message(StatusMessage(inert(plain("".join(lines[:1]))), False))
        return
    for line in lines[: 1 if cmd.has("1") else None]:
        cmd.print(line)


def _commands(cmd: Invocation, rows: list[tuple[str, str, Binding]]) -> list[str]:
    tables = max((width(table) for table, _, _ in rows), default=0)
    keys = max((width(escaped(key)) for _, key, _ in rows), default=0)
    no_repeat = "   " if any(binding.repeats for _, _, binding in rows) else ""
    return [
        f"bind-key {'-r ' if binding.repeats else no_repeat}-T {_padded(table, tables)} "
        f"{_padded(escaped(key), keys)} {_printed(cmd, binding)}"
        for table, key, binding in rows
    ]


def _notes(cmd: Invocation, rows: list[tuple[str, str, Binding]]) -> list[str]:
    rows = [row for row in rows if not is_mouse_key(row[1]) and (row[2].note or cmd.has("a"))]
    keys = max((width(key) for _, key, binding in rows if binding.note), default=0)
    if (start := cmd.text("P")) is None:
        start = "" if cmd.has("T") else f"{value_of(cmd.registry, 'prefix')} "
    return [
        f"{start if cmd.has('T') or table == PREFIX_TABLE else ' ' * width(start)}"
        f"{_padded(key, keys + 1)}{binding.note or _printed(cmd, binding)}"
        for table, key, binding in rows
    ]


def _printed(cmd: Invocation, binding: Binding) -> str:
    if binding.fills != TMUX:
        return " \\; ".join(f"{MUXCTL} {escaped(plain(line))}" for line in binding.commands)
    if ";" not in (line := binding.commands[0]):
        return line
    try:
        return cmd.parse(line).printed(between="\\;")
    except MuxError:
        return line


@command(MUXCTL)
async def muxctl(cmd: Invocation, *, binding_runner: BindingRunner) -> None:
    """One word is a whole line, as in config.toml."""
    words = cmd.every_word()
    binding = Binding((words[0] if len(words) == 1 else shlex.join(words),), FORMATS)

    def show(_: str, lines: list[str]) -> None:
        for line in lines:
            cmd.print(line)

    await binding_runner.perform(binding, cmd.call, show)


def _key(written: str, problem: str) -> str:
    if (key := key_names.canonical(written)) is None:
        raise Refused(f"{problem} key: {written}")
    return key_names.in_tables(key)


def _table_named(cmd: Invocation) -> str:
    given = cmd.text("T")
    return storable(given) if given is not None else ROOT_TABLE if cmd.has("n") else PREFIX_TABLE


def _check_table(cmd: Invocation, table: str) -> None:
    exists = any(cmd.registry.config.table(table).values()) or not cmd.has("T")
    cmd.refuse_if(not exists, f"table {table} doesn't exist")


def _padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))
