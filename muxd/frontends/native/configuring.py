"""Commands that change and list options, bindings, hooks and the environment."""

import os
import shlex
from typing import Any

from muxd.clients.attachments import Attachments
from muxd.config import bindings, values
from muxd.formats.inert import plain
from muxd.input.copying.actions import KEYMAPS
from muxd.input.describing import describe
from muxd.model.objects import Session, WindowLink
from muxd.operations import configuring
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.pane import Pane
from muxd.settings import COPY_TABLE, PREFIX_TABLE, ROOT_TABLE, Binding, as_text
from muxproto.commands.option import SCOPES, SERVER, Option
from muxproto.commands.options import OPTIONS, find_option
from muxproto.text import did_you_mean, printable, quoted
from muxproto.wire.errors import MuxError, NotFound, UsageError

Holder = Session | WindowLink | Pane | None

_LINES_A_MESSAGE = 200


@handles("set")
async def set_option(call: Call, name: str, value: str, target: str | None, append: bool) -> None:
    option = find_option(name)
    holder = _holder(call, option, target)
    scopes = (*call.registry.scopes(holder), call.registry.config.options)
    present = next((scope[option.name] for scope in scopes if option.name in scope), "")
    if append:
        between = {"style": ",", "words": " ", "program": " "}.get(str(option.kind), "")
        value = as_text(option, present) + between + value
    elif value.lower() == "toggle" and "off" in option.choices:
        value = "off" if as_text(option, present) == "on" else "on"
    try:
        read = values.read_option(option, value)
    except MuxError as error:
        raise type(error)(f"{printable(option.name)}: {error}") from None
    configuring.set_option(call.registry, option.name, read, holder)


@handles("unset")
async def unset_option(call: Call, name: str, target: str | None) -> None:
    option = find_option(name)
    configuring.set_option(call.registry, option.name, None, _holder(call, option, target))


@handles("get")
async def get_options(call: Call, name: str | None, target: str | None) -> list[dict[str, Any]]:
    """Each value that is in force, and what it is set on."""
    registry = call.registry
    if target is None and name is not None and _is_a_target(call, name):
        name, target = None, name
    own = registry.scopes(_holder(call, None, target))
    layers = [
        *zip(SCOPES[len(own) : 0 : -1], own, strict=True),
        (SERVER, registry.changes.options),
        ("file", registry.from_file.options),
        ("default", registry.config.options),
    ]
    users = sorted({each for _, layer in layers for each in layer if each.startswith("@")})
    rows = []
    for option in map(find_option, [*OPTIONS, *users] if name is None else [name]):
        found = ((place, layer[option.name]) for place, layer in layers if option.name in layer)
        if (first := next(found, None)) is None:
            guess = did_you_mean(option.name, users)
            raise NotFound(f"{quoted(option.name)} is not set: {guess}'get' lists what is")
        rows.append(
            {"name": option.name, "value": plain(as_text(option, first[1])), "set_on": first[0]}
        )
    return rows


def _is_a_target(call: Call, word: str) -> bool:
    """So that `get work` lists the options of the session work."""
    return word not in OPTIONS and (word in call.registry.sessions or word in call.registry.panes)


def _holder(call: Call, option: Option | None, target: str | None) -> Holder:
    """The target, or its window or session if the option's scope is no narrower."""
    if target is None:
        return None
    if option and option.scope == SERVER:
        raise UsageError(f"{option.name} is one setting for the whole server: leave out the target")
    found = call.target(target)
    depth = min(SCOPES.index(found.named), SCOPES.index(option.scope) if option else len(SCOPES))
    return (None, found.session, found.window, found.pane)[depth]


@handles("bind")
async def bind(
    call: Call, key: str, table: str | None, repeat: bool, note: str | None, **action: Any
) -> None:
    table = bindings.table_name(table or PREFIX_TABLE)
    fields = _fields(**action) | {"repeat": repeat, "note": note or ""}
    binding = bindings.read_binding(table, fields)
    name = bindings.key_name(table, key)
    configuring.change(call.registry, f"keys {table}", {name: binding})
    for doubt in bindings.doubts_about(binding):
        await call.emit(b"", notice=doubt)


@handles("unbind")
async def unbind(call: Call, key: str, table: str | None) -> None:
    table = _known_table(call, table or PREFIX_TABLE)
    configuring.change(call.registry, f"keys {table}", {bindings.key_name(table, key): Binding()})


@handles("hook")
async def hook(call: Call, event: str, **action: Any) -> None:
    name = bindings.event_name(event)
    binding = bindings.read_binding("", _fields(**action))
    configuring.change(call.registry, "hooks", {name: binding})


@handles("hooks")
async def list_hooks(call: Call) -> list[dict[str, Any]]:
    hooks = call.registry.config.hooks.items()
    return [{"event": event} | _described(binding) for event, binding in hooks if binding]


@handles("env")
async def environment(
    call: Call,
    target: str | None,
    env: list[bytes] | None,
    remove: list[str] | None,
    unset: list[str] | None,
) -> dict[str, str | None]:
    """Returns the variables, if none is to be changed."""
    registry = call.registry
    session = None if target is None else call.target(target).session
    own = session.environment if session else registry.changes.environment
    if not (env or remove or unset):
        in_force = sorted((registry.config.environment | own).items())
        return {os.fsdecode(k): None if v is None else os.fsdecode(v) for k, v in in_force}
    removed, taken_back = (
        [os.fsencode(values.variable_name(n)) for n in each or ()] for each in (remove, unset)
    )
    kept = {name: value for name, value in own.items() if name not in taken_back}
    given = dict(setting.partition(b"=")[::2] for setting in env or ())
    configuring.set_environment(registry, session, kept | dict.fromkeys(removed) | given)
    return {}


@handles("bindings")
async def list_bindings(
    call: Call, table: str | None, *, attachments: Attachments
) -> list[dict[str, Any]] | None:
    config = call.registry.config
    own = call.client.session.options if call.client else {}
    prefix = next(iter(config.prefixes(own)), "(no prefix)")
    doubled = dict.fromkeys(
        config.prefixes(own), Binding(("",), note="send the prefix to the program")
    )
    tables = config.keys | {PREFIX_TABLE: doubled | config.after_prefix(own)}
    tables[COPY_TABLE] = _copy_keys(attachments, call) | config.table(COPY_TABLE)
    others = (name for name in tables if name not in (PREFIX_TABLE, COPY_TABLE))
    names = [PREFIX_TABLE, *others, COPY_TABLE]
    rows = [
        {"table": name, "key": key} | _described(binding) | _in_plain_words(binding, name)
        for name in (names if table is None else [_known_table(call, table)])
        for key, binding in tables.get(name, {}).items()
        if binding
    ]
    if call.wants_json:
        return rows
    lines = []
    for row in rows:
        first = prefix if row["table"] == PREFIX_TABLE else row["table"]
        written = "" if row["written"] == row["description"] else row["written"]
        lines.append(printable(f"{first} {row['key']:<8} {row['description']:<28}  {written}"))
    for start in range(0, len(lines), _LINES_A_MESSAGE):
        some = lines[start : start + _LINES_A_MESSAGE]
        await call.emit("".join(f"{line.rstrip()}\n" for line in some).encode())
    return None


def _copy_keys(attachments: Attachments, call: Call) -> dict[str, Binding]:
    chosen = call.registry.option("copy_keys")
    if call.client:
        chosen = attachments.of(call.client).viewer.copier.keys(call.client.pane)
    keymap = KEYMAPS.get(chosen, KEYMAPS["vi"])
    return {key: Binding((action,)) for key, action in keymap.items()}


def _known_table(call: Call, written: str) -> str:
    known = {ROOT_TABLE, COPY_TABLE, *call.registry.config.keys}
    if written in call.registry.config.keys:
        return written
    if (name := bindings.table_name(written)) not in known:
        raise NotFound(
            f"no table {quoted(written)}: {did_you_mean(name, known)}'bindings' lists them"
        )
    return name


def _fields(
    commands: list[str] | None,
    words: list[str] | None,
    condition: str | None,
    shell_condition: str | None,
    otherwise: list[str] | None,
) -> dict[str, Any]:
    """A command's arguments as the config file would give them."""
    return {
        "run": [shlex.join(words)] if words else commands or [],
        "if": condition or "",
        "if_shell": shell_condition or "",
        "else": otherwise or [],
    }


def _described(binding: Binding) -> dict[str, Any]:
    return {
        "run": [plain(line) for line in binding.commands if line],
        "if": binding.condition,
        "if_shell": binding.shell_condition,
        "else": list(map(plain, binding.otherwise)),
        "repeat": binding.repeats,
        "description": plain(binding.note) or _as_written(binding),
    }


def _in_plain_words(binding: Binding, table: str) -> dict[str, str]:
    written = _as_written(binding)
    if table == COPY_TABLE:  # its actions are no commands, though one may have a command's name
        return {"written": written}
    found = describe(binding)
    return {"description": found.text or found.summary, "written": written}


def _as_written(binding: Binding) -> str:
    conditions = " and ".join(filter(None, (binding.condition, binding.shell_condition)))
    text = f"if {conditions}: " * bool(conditions) + "; ".join(binding.commands)
    return plain(text + f"; else {'; '.join(binding.otherwise)}" * bool(binding.otherwise))
