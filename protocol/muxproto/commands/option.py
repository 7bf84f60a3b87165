"""How an option is declared.

An option's scope is the narrowest thing that can have a value of its own. Whatever has none
inherits from the next wider thing: a pane from its window, that from its session, and that from the
server.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

SERVER, SESSION, WINDOW, PANE = SCOPES = ("server", "session", "window", "pane")
# What tmux allows where it sets no limit of its own.
ANY_NUMBER = range(1 << 31)
# The value of a colour that the theme chooses.
AUTO = "auto"

Value = bool | int | str | tuple[str, ...]
OptionKind = str | tuple[str, ...] | range
TmuxWords = dict[str, dict[str, Value]]


class Option:
    """One row of the table, for config.toml, `set`, tmux's `set-option`, formats and the manual.

    `kind` names a reader in muxd/config/values.py, or is the tuple of choices, or the range of a
    number. `default` is in the form that the reader gives.

    `tmux` is tmux's name for it, if that is not the same with hyphens, or empty if tmux has none.
    `in_tmux` is its default while the option `tmux` is on. Where one of tmux's words stands for
    values of several options, `tmux_words` lists them.
    """

    def __init__(
        self,
        name: str,
        scope: str,
        kind: OptionKind,
        default: Value,
        help: str,
        tmux: str | None = None,
        *,
        in_tmux: Value | None = None,
        tmux_words: TmuxWords | None = None,
    ) -> None:
        self.name = name
        self.scope = scope
        self.kind = kind
        self.default = default
        self.help = help
        self.tmux = name.replace("_", "-") if tmux is None else tmux
        self.in_tmux = default if in_tmux is None else in_tmux
        self.tmux_words = tmux_words or {}
        # The name of its module in the table.
        self.group = ""

    @property
    def choices(self) -> tuple[str, ...]:
        if isinstance(self.kind, tuple):
            return self.kind
        return ("on", "off") if self.kind == "switch" else ()

    def tmux_word(self, values: "Mapping[str, Value]") -> str:
        """The one of `tmux_words` that agrees best with these values, its own above all."""

        def agreement(word: str) -> list[bool]:
            return [values.get(name) == each for name, each in self.tmux_words[word].items()]

        return "on" if values[self.name] == "auto" else max(self.tmux_words, key=agreement)


def array_of(*items: str) -> tuple[str, ...]:
    """An array of tmux's can have gaps, so each item is kept after its index and an equals sign."""
    return tuple(f"{index}={item}" for index, item in enumerate(items))
