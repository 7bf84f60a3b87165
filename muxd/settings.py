"""The settings as plain data: options, keys, hooks and the environment of new panes.

Three layers make up what is in force: the defaults, the config file, and what commands have changed
since that was read. muxd/config/ reads and checks them. Sessions, windows and panes keep their own
options themselves.
"""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from muxd.formats.styles import color_name, color_of
from muxproto.commands.bindings import DEFAULT_BINDINGS, repeats
from muxproto.commands.option import AUTO, Option, Value
from muxproto.commands.options import EVERY_OPTION, known_option
from muxproto.ui.entries import DEPTHS
from muxproto.ui.keynames import spelled_out

Options = dict[str, Value]
# New programs do not get a variable whose value is None.
Environment = dict[bytes, bytes | None]
# In place of a value that is to be inherited again.
UNSET: Any = object()

# The values of `Binding.fills`, which say how its lines are read. These numbers are saved.
NOTHING = 0  # muxd's commands, taken as they are
FORMATS = 2  # muxd's commands, with formats and placeholders filled in
TMUX = 3  # tmux's commands
EITHER = 4  # a typed line, which may be in either language
# The prefix of keys that are stored among the options but are not options, such as the next three.
PRIVATE = "tmux:"
# Before the name of a hidden variable, which formats and tmux's files see and programs do not.
HIDDEN = f"{PRIVATE}hidden "
# A variable that holds a program's text is also kept in its inert form, which `$NAME` gives.
INERT = f"{PRIVATE}inert "
# The key that says which workspace file gave a session or a pane its variables.
SOURCE = f"{PRIVATE}source of variables"
_IN_TMUX = {"detach": "detach-client", "suspend": "suspend-client", "prompt": "command-prompt"}
# The command lines that open a list of sessions and do no more, and what the wire calls each list.
_LISTS = {"choose": "windows", "overview": "overview", "next-waiting": "next-waiting"}
_LISTS |= {f"choose {what}": what for what in DEPTHS}
_LISTS_IN_TMUX = {
    f"choose-tree{flags}": f"tmux {what}"
    for what, letter in (("sessions", "s"), ("windows", "w"))
    for flags in (f" -{letter}", f" -Z{letter}", f" -{letter}Z")
} | dict.fromkeys(("choose-tree", "choose-tree -Z"), "tmux panes")
# The keys that a terminal cannot send, or not apart from another, in the traditional encoding.
_EXTENDED_KEY = re.compile(
    r"C-(?:M-)?(?:S-.|[^a-hj-ln-z@\[\\\]^_]|(?:S-)?(?:Enter|Tab|Escape|BSpace))"
    r"|(?:C-)?(?:M-)?S-(?:Enter|Space|Escape|BSpace)|KP.+"
)

PREFIX_TABLE = "prefix"
ROOT_TABLE = "root"
COPY_TABLE = "copy"


class Binding(NamedTuple):
    """What a key or a hook does: command lines, which run in order until one fails.

    If a `condition` (a format) or a `shell_condition` does not hold, the `otherwise` lines run.
    With no lines at all, it hides the binding that a lower layer has.
    """

    commands: tuple[str, ...] = ()
    fills: int = FORMATS
    repeats: bool = False
    condition: str = ""
    shell_condition: str = ""
    otherwise: tuple[str, ...] = ()
    note: str = ""

    def __bool__(self) -> bool:
        return bool(self.commands or self.otherwise)

    def is_only(self, line: str) -> bool:
        line = _IN_TMUX.get(line, f"muxctl {line}") if self.fills == TMUX else line
        return self.commands == (line,) and not (self.condition or self.shell_condition)

    @property
    def opens_list(self) -> str:
        """The list that it opens, if that is all that it does."""
        if len(self.commands) != 1 or self.condition or self.shell_condition:
            return ""
        return (_LISTS_IN_TMUX if self.fills == TMUX else _LISTS).get(self.commands[0], "")


@dataclass
class Config:
    """One layer of settings, or several laid over one another.

    `keys` holds a table of bindings by the canonical name of their key, for each table's name.
    `warnings` are likely mistakes in the file that did not keep it from loading.
    """

    options: Options = field(default_factory=dict)
    keys: dict[str, dict[str, Binding]] = field(default_factory=dict)
    hooks: dict[str, Binding] = field(default_factory=dict)
    environment: Environment = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # What has been worked out from the tables of keys. `put` clears it.
        self._derived: dict[object, Any] = {}

    def section(self, name: str) -> dict[Any, Any]:
        """`name` is "options", "hooks", "environment", or "keys TABLE"."""
        kind, _, table = name.partition(" ")
        return self.keys.setdefault(table, {}) if kind == "keys" else getattr(self, kind)

    def settings(self) -> Iterator[tuple[str, Any, Any]]:
        """Each one's section, name and value."""
        for section in ("options", "hooks", "environment", *(f"keys {each}" for each in self.keys)):
            yield from ((section, name, value) for name, value in self.section(section).items())

    def put(self, section: str, name: Any, value: Any) -> None:
        """UNSET removes the setting from this layer."""
        if value is UNSET:
            self.section(section).pop(name, None)
        else:
            self.section(section)[name] = value
        if section.startswith("keys"):
            self._derived.clear()

    def beneath(self, upper: "Config") -> "Config":
        return Config(
            self.options | upper.options,
            {name: self.table(name) | upper.table(name) for name in self.keys | upper.keys},
            self.hooks | upper.hooks,
            self.environment | upper.environment,
            self.warnings + upper.warnings,
        )

    def option(self, name: str, *scopes: Options) -> Any:
        """The value in the first of these scopes that has one, or else the server's."""
        for scope in scopes:
            if name in scope:
                return scope[name]
        return self.options[name]

    def table(self, name: str) -> dict[str, Binding]:
        return self.keys.get(name, {})

    def prefixes(self, *scopes: Options) -> list[str]:
        return [key for name in ("prefix", "prefix2") if (key := self.option(name, *scopes))]

    def after_prefix(self, *scopes: Options) -> dict[str, Binding]:
        """Pressed twice, a prefix goes to the program unless the user has bound it."""
        prefixes = self.prefixes(*scopes)
        defaults = DEFAULTS.table(PREFIX_TABLE)
        if (bound := self._derived.get(tuple(prefixes))) is None:
            bound = self._derived[tuple(prefixes)] = {
                key: binding
                for key, binding in self.table(PREFIX_TABLE).items()
                if binding and not (key in prefixes and binding is defaults.get(key))
            }
        return bound

    def keys_for(self, line: str, *scopes: Options) -> str:
        """What to press for a command line, such as `Ctrl-b d`. Empty if no key does just that."""
        prefixes = self.prefixes(*scopes)
        if (found := self._derived.get(remembered := (line, *prefixes[:1], None))) is None:
            tables = [(prefix, self.after_prefix(*scopes)) for prefix in prefixes[:1]]
            ways = (
                (first, key)
                for first, table in (*tables, ("", self.table(ROOT_TABLE)))
                for key, binding in table.items()
                if binding.is_only(line) and not is_mouse_key(key)
            )
            found = self._derived[remembered] = " ".join(map(spelled_out, next(ways, ()))).strip()
        return str(found)

    @property
    def needs_extended_keys(self) -> bool:
        """Whether terminals must be asked for more than their traditional keys."""
        if "extended" not in self._derived:
            bound = (key for table in self.keys.values() for key in table if table[key])
            self._derived["extended"] = any(map(_EXTENDED_KEY.fullmatch, bound))
        return bool(self._derived["extended"]) or self.options["extended_keys"] == "always"

    @property
    def binds_the_mouse(self) -> bool:
        if "mouse" not in self._derived:
            root = self.table(ROOT_TABLE).items()
            self._derived["mouse"] = any(binding and is_mouse_key(key) for key, binding in root)
        return bool(self._derived["mouse"])


DEFAULTS = Config(
    options={name: option.default for name, option in EVERY_OPTION.items()},
    keys={
        PREFIX_TABLE: {
            key: Binding((line,), FORMATS, repeats(line)) for key, line in DEFAULT_BINDINGS.items()
        }
    },
)


def beneath_changes(
    from_file: Config, changes: Config, tmux_defaults: Callable[[], Config]
) -> Config:
    """The defaults and the file, as one layer."""
    is_tmux = (from_file.options | changes.options).get("tmux")
    return (tmux_defaults() if is_tmux else DEFAULTS).beneath(from_file)


def with_keys_taken(config: Config) -> list[str]:
    """Which of the overview and the palette has lost its key. tmux's keys have only the first."""
    expected = {"a": "overview"} if config.option("tmux") else {"a": "overview", "?": "palette"}
    table = config.table(PREFIX_TABLE)
    return [line for key, line in expected.items() if not table.get(key, Binding()).is_only(line)]


def is_mouse_key(key: str) -> bool:
    return any(word in key for word in ("Mouse", "Click", "Wheel"))


def as_text(option: Option, value: Value) -> str:
    """The value as `get` prints it, which `set` reads back."""
    if isinstance(value, tuple):
        return shlex.join(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if option.kind == "color" and value != AUTO:
        return color_name(color_of(str(value)))
    return str(value or "none") if option.kind == "key" else str(value)


def usable_options(saved: dict[str, Any]) -> Options:
    """Drops the options that this release does not know, or knows with another type."""
    options = (
        (EVERY_OPTION.get(name) or known_option(name), name, value) for name, value in saved.items()
    )
    return {
        name: value
        for option, name, value in options
        if (name.startswith(PRIVATE) and isinstance(value, str | bool | tuple))
        or (option and type(value) is type(option.default))
    }


def size_of(name: str | bytes, value: object) -> int:
    """Roughly the bytes that a setting takes, for the limit on them."""
    parts = value if isinstance(value, tuple) else (value,)
    return 0 if value is UNSET else len(name) + sum(len(str(part)) for part in parts if part)
