"""Commands that set and show options, hooks and variables."""

import re
from itertools import count

from muxd.formats.escaping import as_shown
from muxd.formats.inert import plain
from muxd.frontends.tmux.context import storable
from muxd.frontends.tmux.environment import Variables
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import Table, holder_in, is_hook
from muxd.frontends.tmux.option_values import (
    Shown,
    checked,
    is_array,
    is_text,
    separators,
    shown_value,
)
from muxd.frontends.tmux.script_state import located
from muxd.model.objects import WindowLink
from muxd.model.targets import Target
from muxd.operations import arranging
from muxproto.commands.option import PANE, SERVER, SESSION, WINDOW, Option
from muxproto.commands.options import TMUX_OPTIONS
from muxproto.commands.table.tmux import IGNORED
from muxproto.wire.errors import LimitExceeded, NotFound, Refused

_MAX_VALUE = 64 << 10
_NAME = re.compile(r"([^\[]+)(?:\[([0-9]{1,9})\])?")


@command("set-option", "set-window-option", "set-hook")
async def set_option(cmd: Invocation) -> None:
    target = cmd.optional_target(WINDOW if cmd.name == "set-window-option" else PANE)
    written = plain(cmd.expand(cmd.word(0) or "", target))
    if cmd.has("R"):
        if is_hook(written):
            await cmd.run_hook(written, target)
        return
    try:
        name, index = _option_named(written)
        table = _table(cmd, target, name)
    except NotFound:
        if cmd.has("q"):
            return
        raise
    own = table.own(name)
    if index is not None and not is_array(_declared(name)):
        raise Refused(f"not an array: {written}")
    is_set = index in own if isinstance(own, dict) and index is not None else own is not None
    if cmd.has("o") and is_set and not cmd.has("u"):
        cmd.refuse_if(not cmd.has("q"), f"already set: {written}")
        return
    with cmd.registry.changing():
        if cmd.has("uU"):
            panes = target.window.panes if target and cmd.has("U") and table.scope == WINDOW else []
            for each in (*(Table(cmd.registry, PANE, pane) for pane in panes), table):
                _unset(each, name, index)
        else:
            table.put(name, _new_value(cmd, target, table, name, index))
            if name in IGNORED and table.own(name) != own:
                _tell_of_no_effect(cmd, table, name)
            if name == "terminal-overrides" and table.own(name) != own:
                _tell_of_cancelled(cmd)
        if isinstance(table.holder, WindowLink):
            _act_on_window(cmd, table.holder, name, table.inherited(name))


def _tell_of_no_effect(cmd: Invocation, table: Table, name: str) -> None:
    """Only a file is told, since a script may take any word on standard error for a failure."""
    as_it_is, reason = IGNORED[name]
    option = TMUX_OPTIONS[name]
    if cmd.command.file and table.own(name) != shown_value(option, {option.name: as_it_is}):
        cmd.state.output.error(located(f"{name} has no effect in muxd: {reason}", cmd.command))


def _tell_of_cancelled(cmd: Invocation) -> None:
    """Overrides that add a capability have their effect, since muxd assumes every one."""
    cancelled = re.findall(r":(?!RGB|Tc|AX)(\w+@)", cmd.word(1) or "")
    if cmd.command.file and cancelled:
        problem = f"{' '.join(cancelled)} has no effect in muxd: it does not use terminfo"
        cmd.state.output.error(located(problem, cmd.command))


def _declared(name: str) -> Option:
    return TMUX_OPTIONS.get(name) or Option(name, PANE, "own", "", "")


def _unset(table: Table, name: str, index: int | None) -> None:
    if index is None:
        table.put(name, None)
    elif isinstance(items := table.own(name), dict):
        table.put(name, {at: item for at, item in items.items() if at != index})


def _new_value(
    cmd: Invocation, target: Target | None, table: Table, name: str, index: int | None
) -> Shown:
    text = cmd.word(1)
    own = table.own(name)
    row = _declared(name)
    if text is not None:
        text = storable(cmd.expand(text, target) if cmd.has("F") else text)
    if not is_array(row):
        if cmd.has("a") and isinstance(own, str) and text is not None and is_text(row):
            text = own + ("," if row.kind == "style" else "") + text
        return _item(cmd, row, text, str(table.inherited(name)))
    cmd.refuse_if(text is None, "empty value")
    items = own if isinstance(own, dict) else {}
    text = text or ""
    if index is not None:
        before = items.get(index, "") if cmd.has("a") and is_text(row) else ""
        return items | {index: _item(cmd, row, before + text, "")}
    items = items if cmd.has("a") else {}
    for part in filter(None, re.split(f"[{separators(row)}]", text) if separators(row) else [text]):
        items[next(at for at in count() if at not in items)] = _item(cmd, row, part, "")
    return items


def _item(cmd: Invocation, row: Option, text: str | None, present: str) -> str:
    if text and len(text) > _MAX_VALUE:
        raise LimitExceeded(f"the value is too long: at most {_MAX_VALUE} characters")
    if row.kind in ("command", "commands") and text is not None:
        return cmd.parse(text).printed()
    # A format, or a line for a shell, may hold a program's text, which must stay inert.
    may_be_code = is_text(row) and row.tmux != "default-shell"
    return checked(row, text if may_be_code or text is None else plain(text), present)


def _act_on_window(cmd: Invocation, window: WindowLink, name: str, value: Shown | None) -> None:
    """muxd derives these two options from whether the window is named, and pinned."""
    if name == "automatic-rename" and (value == "on") != (window.name is None):
        arranging.rename(cmd.registry, window, None if value == "on" else cmd.name_of(window))
    elif name == "window-size" and value != "manual":
        arranging.pin(cmd.registry, window, None, None)


@command("show-options", "show-window-options", "show-hooks")
async def show_options(cmd: Invocation) -> None:
    target = cmd.optional_target(WINDOW if cmd.name == "show-window-options" else PANE)
    try:
        if cmd.words:
            _show_one(cmd, target, plain(cmd.expand(cmd.word(0) or "", target)))
            return
        table = _table(cmd, target, "@")
    except NotFound:
        if cmd.has("q"):
            return
        raise
    of_hooks = cmd.name == "show-hooks"
    rows = (row for row in table.options() if is_hook(row.tmux) == of_hooks or cmd.has("H"))
    for name in (*([] if of_hooks else table.users_names()), *(row.tmux for row in rows)):
        _show(cmd, table, name, None)


def _show_one(cmd: Invocation, target: Target | None, written: str) -> None:
    name, index = _option_named(written)
    if not _show(cmd, _table(cmd, target, name), name, index) and name.startswith("@"):
        raise NotFound(f"invalid option: {written}")


def _show(cmd: Invocation, table: Table, name: str, index: int | None) -> bool:
    """Returns whether there was anything to show."""
    value, star = table.own(name), ""
    if value is None and cmd.has("A"):
        value, star = table.inherited(name), "*"
    if value is None:
        return False
    if index is not None:
        items = {f"{name}[{index}]": value.get(index, "") if isinstance(value, dict) else value}
    elif isinstance(value, dict):
        items = {f"{name}[{at}]": item for at, item in sorted(value.items())}
    else:
        items = {name: value}
    if not items and not cmd.has("v"):
        cmd.print(name if cmd.words else name + star)
    is_quoted = is_text(_declared(name))
    for label, item in items.items():
        shown = as_shown(plain(item)) if is_quoted else item
        cmd.print(item if cmd.has("v") else f"{label}{star} {shown}")
    return True


def _option_named(written: str) -> tuple[str, int | None]:
    if (parts := _NAME.fullmatch(written)) is None:
        raise NotFound(f"invalid option: {written}")
    name, index = storable(parts[1]), int(parts[2]) if parts[2] else None
    if name.startswith("@"):
        return name, index
    name = re.sub(r"color(s?)$", r"colour\1", name)
    names = (
        [name] if name in TMUX_OPTIONS else [each for each in TMUX_OPTIONS if each.startswith(name)]
    )
    if len(names) != 1:
        raise NotFound(f"{'ambiguous' if names else 'invalid'} option: {written}")
    return names[0], index


def _table(cmd: Invocation, target: Target | None, name: str) -> Table:
    """One of tmux's own options has its scope, whatever the flags say. Raises NotFound."""
    if name in TMUX_OPTIONS:
        scope = TMUX_OPTIONS[name].scope
        scope = WINDOW if scope == PANE and not cmd.has("p") else scope
    else:
        is_window = cmd.has("w") or "window" in cmd.name
        scope = (
            SERVER if cmd.has("s") else PANE if cmd.has("p") else WINDOW if is_window else SESSION
        )
    if scope == SERVER or (cmd.has("g") and scope != PANE):
        return Table(cmd.registry, scope)
    # A session's option needs only the target's session to be right.
    target = target or (cmd.reached if scope == SESSION else None)
    if target is None or (scope == PANE and target is cmd.first_match):
        raise _missing(cmd, scope)
    return Table(cmd.registry, scope, holder_in(target, scope))


def _missing(cmd: Invocation, scope: str) -> NotFound:
    target = cmd.text("t")
    return NotFound(f"no current {scope}" if target is None else f"no such {scope}: {target}")


@command("set-environment")
async def set_environment(cmd: Invocation) -> None:
    name = cmd.texts()[0]
    value = cmd.word(1)
    target = cmd.optional_target(SESSION)
    cmd.refuse_if(not name, "empty variable name")
    cmd.refuse_if("=" in name, "variable name contains =")
    variables = _variables(cmd, target)
    if cmd.has("ur"):
        if value is not None:
            raise Refused(f"can't specify a value with -{'u' if cmd.has('u') else 'r'}")
        variables.unset(name) if cmd.has("u") else variables.put(name, None)
    elif value is None:
        raise Refused("no value specified")
    else:
        value = cmd.expand(value, target) if cmd.has("F") else value
        variables.put(name, storable(value) if cmd.has("h") else value, hidden=cmd.has("h"))


@command("show-environment")
async def show_environment(cmd: Invocation) -> None:
    if (target := cmd.optional_target(SESSION)) is None and cmd.has("t"):
        raise _missing(cmd, SESSION)
    variables = _variables(cmd, target)
    listed = variables.listed(hidden=cmd.has("h"))
    for name in cmd.texts():
        is_known = name in listed or name in variables.listed(hidden=not cmd.has("h"))
        cmd.refuse_if(not is_known, f"unknown variable: {name}")
        listed = {name: listed[name]} if name in listed else {}
    for name, value in listed.items():
        if not cmd.has("s"):
            cmd.print(f"-{name}" if value is None else f"{name}={value}")
        elif value is None:
            cmd.print(f"unset {name};")
        else:
            quoted = re.sub(r'[$`"\\]', r"\\\g<0>", plain(value))
            cmd.print(f'{name}="{quoted}"; export {name};')


def _variables(cmd: Invocation, target: Target | None) -> Variables:
    if cmd.has("g"):
        return Variables(cmd.registry)
    if target is None:
        raise _missing(cmd, SESSION)
    return Variables(cmd.registry, target.session)
