"""The other hosts that muxctl may reach, as the command line and the config name them."""

import re
from typing import Any, NamedTuple

from muxproto.files.reading import read_config, usual_config, within
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import MuxError, UsageError

MAX_HOSTS = 100
# ssh before 9.6 puts the name into the shell line of a ProxyCommand, and the part after the user
# among the words of another ssh, for a ProxyJump.
_MISREAD = re.compile(r"""(?:^|@|//)-|[\s\x00-\x1f\x7f'"`$;&<>|(){}]""")


class Host(NamedTuple):
    """A destination as ssh takes it, with where muxctl and the server's socket are on that host."""

    host: str
    muxctl: str = "muxctl"
    socket: str = ""

    @property
    def names_muxctl(self) -> bool:
        """Whether the user has said where muxctl is, so that it is not looked for."""
        return self.muxctl != Host("").muxctl


def checked(name: str) -> str:
    if not name or _MISREAD.search(name):
        raise UsageError(
            f"bad host {quoted(name)}: use [USER@]HOST, or a name from ~/.ssh/config, with no "
            "leading '-', spaces or shell characters. Options for ssh go in $MUXD_SSH"
        )
    return name


def configured() -> list[Host]:
    """Those in the usual config file. One that never mentions any is not parsed."""
    with within(usual_config()):
        if b"hosts" not in (content := read_config(None)).lower():
            return []
        from muxproto.files.toml_text import parse

        lists = [value for key, value in parse(content).items() if key.lower() == "hosts"]
        with within("hosts"):
            return hosts_in(lists[0]) if lists else []


def find_host(name: str, muxctl: str | None = None, socket: str | None = None) -> Host:
    """What is not given comes from the host's entry in the config, if it has one."""
    checked(name)
    listed = next((each for each in configured() if each.host == name), Host(name))
    return Host(name, muxctl or listed.muxctl, socket or listed.socket)


def hosts_in(value: object) -> list[Host]:
    """Reads the value of `hosts`."""
    if not isinstance(value, list):
        raise MuxError('this is a list, such as hosts = ["build", "me@web"]')
    if len(value) > MAX_HOSTS:
        raise MuxError(f"there are too many: at most {MAX_HOSTS}")
    hosts = list(dict.fromkeys(map(_host, value)))
    names = [each.host for each in hosts]
    for name in (each for each in names if names.count(each) > 1):
        raise MuxError(f"{quoted(name)} is there twice: give it another name in ~/.ssh/config")
    return hosts


def _host(entry: object) -> Host:
    table = entry if isinstance(entry, dict) else {"host": entry}
    given: dict[str, Any] = {key.lower(): value for key, value in table.items()}
    for key in sorted(given.keys() - Host._fields):
        advice = did_you_mean(key, Host._fields).rstrip() or f"use {', '.join(Host._fields)}"
        raise MuxError(f"unknown key {quoted(key)}: {advice}")
    is_text = (isinstance(each, str) and each and "\0" not in each for each in given.values())
    if "host" not in given or not all(is_text):
        raise MuxError(
            'each is a name in quotes, or a table such as { host = "web", muxctl = "…" }'
        )
    checked(given["host"])
    return Host(**given)
