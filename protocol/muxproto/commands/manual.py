"""Help, written from the command table."""

from muxproto.commands.arguments import Arg, Command
from muxproto.commands.catalogue import GROUPS
from muxproto.commands.parsing import find


def spelling(arg: Arg) -> str:
    """Every way to write an argument, such as `-e, --env K=V`."""
    return " ".join(filter(None, ["--" if arg.trailing else "", ", ".join(arg.flags), arg.metavar]))


def written_args(command: Command) -> list[Arg]:
    return [arg for arg in command.args if spelling(arg)]


def synopsis(command: Command) -> str:
    words = [command.name]
    for arg in written_args(command):
        word = " ".join(filter(None, ["--" if arg.trailing else "", *arg.flags[:1], arg.metavar]))
        words.append(word if arg.required else f"[{word}]")
    return " ".join(words)


def help_text(name: str | None, program: str = "") -> str:
    """The list of commands, or the page of one. `program` goes in front of usage and examples."""
    if name is None:
        pages = [
            f"{title}:\n{_columns([(command.name, command.summary) for command in group])}"
            for title, group in GROUPS.items()
        ]
        return "\n".join([*pages, f"'{program}help COMMAND' explains one.\n"])
    return command_help(find(name), program)


def command_help(command: Command, program: str = "") -> str:
    pages = [f"usage: {program}{synopsis(command)}\n", f"{command.summary}.\n"]
    if args := written_args(command):
        pages.append(args_help(args))
    if command.tmux:
        pages.append(f"For muxd-tmux: {command.tmux.usage}\n")
    if command.examples:
        pages.append("Examples:\n" + "".join(f"  {program}{line}\n" for line in command.examples))
    return "\n".join(pages)


def args_help(args: list[Arg]) -> str:
    return _columns([(spelling(arg), arg.help) for arg in args])


def _columns(rows: list[tuple[str, str]]) -> str:
    widest = max(len(left) for left, _ in rows)
    return "".join(f"  {left:{widest}}  {right}\n" for left, right in rows)
