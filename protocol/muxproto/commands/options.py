"""The whole table of options, gathered from the modules of muxproto.commands.table."""

from collections.abc import Iterable

from muxproto.commands.option import PANE, Option
from muxproto.commands.parsing import table_module
from muxproto.commands.table import TITLES
from muxproto.commands.table import options as core
from muxproto.commands.tmux_names import TMUX_SETTINGS
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import UsageError


def _declared_in(module: str) -> list[Option]:
    options: list[Option] = getattr(table_module(module), "OPTIONS", [])
    for option in options:
        option.group = module
    return options


_ALL = {
    **core.GROUPS,
    **{title: own for module, title in TITLES.items() if (own := _declared_in(module))},
}
# With those that only tmux's dialect can set.
EVERY_OPTION = {option.name: option for group in _ALL.values() for option in group}
OPTIONS = {name: option for name, option in EVERY_OPTION.items() if option.help}
GROUPS = {title: [option for option in group if option.help] for title, group in _ALL.items()}
TMUX_OPTIONS = {option.tmux: option for option in EVERY_OPTION.values() if option.tmux}
# Each option under every name that a format may use for it.
SPELLINGS = TMUX_OPTIONS | OPTIONS


def normal_name(written: str) -> str:
    """In a name, letter case does not matter, and a hyphen is an underscore."""
    return written.strip().lower().replace("-", "_")


def known_option(written: str) -> Option | None:
    """The row for a name, or for tmux's. A name that starts with @ is the user's own."""
    if written.startswith("@") and 1 < len(written) <= 128 and written.isprintable():
        return Option(written, PANE, "own", "", "")
    name = normal_name(written)
    option = OPTIONS.get(name) or TMUX_OPTIONS.get(name.replace("_", "-"))
    return option if option and option.help else None


def find_option(written: str) -> Option:
    if option := known_option(written):
        return option
    raise UsageError(f"unknown option {quoted(written)}: {advice_on(written, OPTIONS)}")


def advice_on(written: str, known: Iterable[str]) -> str:
    """What to say of a name that is no option."""
    name = normal_name(written)
    guess = did_you_mean(name, known) + "'muxctl get' lists them all"
    return TMUX_SETTINGS.get(name.replace("_", "-"), guess)
