"""The list of options and bindings, in which they can be changed."""

import textwrap
from functools import partial
from typing import NamedTuple

from muxd.formats.escaping import escaped
from muxd.formats.inert import inert
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.invocation import Invocation
from muxd.frontends.tmux.option_store import Table, holder_in, is_hook
from muxd.frontends.tmux.trees.source import TAGGING, Expander, FormattedSource, passes
from muxd.input.actions import Action, Run
from muxd.input.prompt import Question
from muxd.input.tree.nodes import TreeNode
from muxd.input.tree.outline import Outline
from muxd.model.layout import Size
from muxd.model.targets import Target, of_pane
from muxd.operations import configuring
from muxd.operations.arranging import step
from muxd.screen.line import Line, line_of
from muxd.settings import TMUX, UNSET, Binding
from muxd.view.scene import Look
from muxproto.commands.option import PANE, SERVER, SESSION, WINDOW
from muxproto.commands.options import TMUX_OPTIONS

_GROUPS = {SERVER: "Server Options", SESSION: "Session Options", WINDOW: "Window & Pane Options"}
_FLAGS = {SERVER: "-s", SESSION: "", WINDOW: "-w", PANE: "-p"}


class Setting(NamedTuple):
    """An option of a `scope`, whose holder the `flags` name, or else a key of a `table`."""

    name: str
    value: str
    scope: str = ""
    flags: str = ""
    table: str = ""


class SettingsTree(FormattedSource):
    """The settings in force in one pane. Enter or s sets one, S globally, and u unsets it."""

    name = "options-mode"
    menu = (("Select", "Enter"), ("Expand", "Right"), *TAGGING, ("Cancel", "q"))
    format = (
        "#{?is_option,#{?option_is_global,,#[reverse](#{option_scope})#[default] }#{option_value},"
        "#{key_command}}"
    )

    def __init__(self, cmd: Invocation, target: Target) -> None:
        super().__init__(cmd)
        self._pane = target.pane.id

    def revision(self) -> object:
        return self.registry.settings_revision

    def nodes(self, order: str, is_reversed: bool, filter: str) -> list[TreeNode]:
        if (target := of_pane(self.registry, self.registry.panes.get(self._pane))) is None:
            return []
        groups = {title: self._options(scope, target) for scope, title in _GROUPS.items()}
        for name, table in sorted(self.registry.config.keys.items()):
            keys = sorted(
                ((key_names.from_tables(key), each) for key, each in table.items() if each),
                key=lambda pair: key_names.rank(pair[0]),
            )
            groups[f"Key Table - {name}"] = [
                Setting(key, " ; ".join(each.commands), table=name) for key, each in keys
            ]
        nodes = []
        for title, settings in groups.items():
            pairs = ((each, self._expander(each)) for each in settings)
            children = [
                TreeNode(f"{title} {each.name}", each.name, self.description(expand), each)
                for each, expand in pairs
                if passes(filter, expand)
            ]
            nodes += [TreeNode(title, title, None, None, children)] * bool(children)
        return nodes

    def key_of(self, node: TreeNode, line: int) -> tuple[str, str]:
        return "", ""

    def preview(self, node: TreeNode, size: Size, look: Look) -> list[Line]:
        if (setting := node.thing) is None:
            return []
        option = None if setting.table else TMUX_OPTIONS.get(setting.name.partition("[")[0])
        about = [option.help.replace("`", ""), ""] if option and option.help else []
        about.append(f"{'Command' if setting.table else 'Value'}: {setting.value}")
        if option and isinstance(option.kind, tuple):
            about.append(f"It may be: {', '.join(option.tmux_words or option.kind)}")
        return [line_of(row) for text in about for row in textwrap.wrap(text, size[0]) or [""]]

    def press(self, key: str, mode: Outline) -> None:
        nodes = mode.tagged if key in ("U", "D") else [mode.node]
        settings = [node.thing for node in nodes if node.thing]
        if not settings:
            return
        if key in ("Enter", "s", "S", "w", "W"):
            first = settings[0]
            own = (
                first.flags
                if key == "Enter"
                else _FLAGS[
                    WINDOW if key == "w" and first.scope == PANE else first.scope or SESSION
                ]
            )
            self._set(first._replace(flags="-g" if key in ("S", "W") else own), mode)
        elif key in ("u", "U", "d", "D"):
            what = settings[0].name if key.islower() else f"{len(settings)} tagged"
            question = Question(inert(f"{'Unset' if key in 'uU' else 'Reset'} {what}? "))
            mode.ask(question, partial(self._unset, settings, key in "dD"), "character")

    def _options(self, scope: str, target: Target) -> list[Setting]:
        scopes = {SERVER: [], SESSION: [SESSION], WINDOW: [PANE, WINDOW]}[scope]
        tables = [Table(self.registry, each, holder_in(target, each)) for each in scopes]
        tables.append(Table(self.registry, scope))
        names = sorted({name for table in tables for name in table.users_names()})
        settings = list[Setting]()
        for name in names + [each.tmux for each in tables[-1].options() if not is_hook(each.tmux)]:
            table, value = next(
                (each, value) for each in tables if (value := each.own(name)) is not None
            )
            flags = _FLAGS[table.scope] + " -g" * (table.holder is None)
            own_scope = TMUX_OPTIONS[name].scope if name in TMUX_OPTIONS else scope
            items = (
                {f"{name}[{at}]": item for at, item in value.items()}
                if isinstance(value, dict)
                else {name: value}
            )
            settings += (Setting(label, item, own_scope, flags) for label, item in items.items())
        return settings

    def _expander(self, setting: Setting) -> Expander:
        if setting.table:
            return self.expander_for(
                None, {"is_key": "1", "key": setting.name, "key_command": setting.value}
            )
        holder = {"-p": PANE, "-w": WINDOW}.get(setting.flags, SESSION)
        facts = {
            "is_option": "1",
            "option_name": setting.name,
            "option_value": setting.value,
            "option_scope": holder,
        }
        return self.expander_for(
            None, facts | {"option_is_global": str(int("-g" in setting.flags))}
        )

    def _set(self, setting: Setting, mode: Outline) -> None:
        """A switch or a choice goes on to its next value, and anything else is asked for."""

        def answered(value: str) -> list[Action]:
            if setting.table:
                return self._run(
                    f"bind-key -T {escaped(setting.table)} -- {escaped(setting.name)} {{ {value} }}"
                )
            return self._run(
                f"set-option {setting.flags} -- {escaped(setting.name)} {escaped(value)}"
            )

        option = None if setting.table else TMUX_OPTIONS.get(setting.name)
        if option and setting.value in (choices := tuple(option.tmux_words) or option.choices):
            mode.actions += answered(step(choices, setting.value, 1))
        else:
            mode.ask(Question(inert(f"({setting.name}) "), setting.value), answered)

    def _unset(self, settings: list[Setting], everywhere: bool, answer: str) -> list[Action]:
        runs: list[Action] = []
        for each in settings if answer in ("y", "Y") else ():
            name = escaped(each.name)
            if not each.table:
                runs += self._run(
                    f"set-option -u {each.flags} -- {name}"
                    + f" ; set-option -gu -- {name}" * everywhere
                )
            elif everywhere:
                configuring.change(
                    self.registry, f"keys {each.table}", {key_names.in_tables(each.name): UNSET}
                )
            else:
                runs += self._run(f"unbind-key -T {escaped(each.table)} -- {name}")
        return runs

    def _run(self, line: str) -> list[Action]:
        return [Run(Binding((line,), TMUX), self._pane)]
