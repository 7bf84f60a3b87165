"""The methods that a `Client` has for the whole server, and a handle for its own target."""

from __future__ import annotations

from muxctl.values import Completed, command_args, program_args

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from muxctl.values import Sink, Word


class Scoped:
    """Options, formats, the environment, and programs outside the windows."""

    def set(self, name: str, value: str | int | bool, *, append: bool = False) -> None:
        """Set an option. True and False are 1 and 0, which a switch takes for on and off."""
        text = value if isinstance(value, str) else str(int(value))
        self._call("set", name=name, value=text, append=append)

    def unset(self, name: str) -> None:
        self._call("unset", name=name)

    def get(self, name: str) -> str:
        """The option's value in force, as text."""
        return str(self._call("get", name=name)[0]["value"])

    def options(self) -> dict[str, str]:
        return {row["name"]: row["value"] for row in self._call("get")}

    def format(self, text: str) -> str:
        return str(self._call("format", text=text)["text"])

    def environment(self) -> dict[str, str | None]:
        """What is set for new panes. A variable with None is kept from them."""
        return dict(self._call("env"))

    def set_environment(self, name: str, value: str | None) -> None:
        if value is None:
            self._call("env", remove=[name])
        else:
            self._call("env", env=program_args(None, None, {name: value})["env"])

    def unset_environment(self, name: str) -> None:
        self._call("env", unset=[name])

    def message(self, text: str) -> None:
        self._call("message", text=text)

    def notify(self, text: str, *, title: str | None = None) -> None:
        """A desktop notification, at the attached terminal or the next to attach."""
        self._call("notify", text=text, title=title)

    def shell(
        self,
        command: str | Sequence[Word],
        *,
        detached: bool = False,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Completed:
        """Run a shell line, or a list of words, outside any pane."""
        output = bytearray()
        program = program_args(None, cwd, env) | command_args(command)
        done = self._call("shell", output.extend, detached=detached, **program)
        return Completed(done["status"], output.decode(errors="replace"))

    def popup(
        self,
        command: str | Sequence[Word] | None = None,
        *,
        size: str | None = None,
        title: str | None = None,
        at: tuple[int, int] | None = None,
        border: bool = True,
        stay: bool = False,
        cwd: Word | None = None,
        env: Mapping[str, str] | None = None,
    ) -> int:
        """Run it over an attached client's view, and wait for its exit status."""
        shape = {"size": size, "title": title, "at": at and list(at), "no_border": not border}
        program = program_args(None, cwd, env) | command_args(command)
        return int(self._call("popup", stay=stay, **shape, **program)["status"])

    def close_popup(self) -> None:
        self._call("popup", close=True)

    def _call(self, command: str, on_output: Sink | None = None, /, **args: Any) -> Any:
        raise NotImplementedError
