"""Tab, pressed in real shells."""

import pytest
from harness import wait_for

from muxctl.completion import respond
from muxproto.commands.completion import candidates, wants_file

SHELLS = {
    "bash": (["bash", "--norc"], 'eval "$(muxctl completion bash)"'),
    "zsh": (["zsh", "-f"], 'autoload compinit; compinit -Du; eval "$(muxctl completion zsh)"'),
    "fish": (
        ["fish", "--no-config", "--private"],
        "set -g fish_autosuggestion_enabled 0; muxctl completion fish | source",
    ),
}
AWKWARD = 'it\'s $(touch ran) `a` "b"! *'


def test_tab_completes_in_every_shell(mux):
    mux.new("work", "cat")
    mux.new(AWKWARD, "cat")
    (mux.home / "some file").touch()
    socket = str(mux.socket)
    # Each line, and the last of the words that the shell makes of it after Tab.
    cases = [
        ("unpu", "unpublish"),
        ("capture --format=ht", "--format=html"),
        ("record work som", "some file"),
        ("new -- cat som", "some file"),
        ("-S $LIVE kill it", AWKWARD),
        (f'--socket={socket} attach -r "it', AWKWARD),
        (f"-S {socket} kill 'it", AWKWARD),
        ("kill wo", "wo"),
    ]
    env = {"LIVE": socket, "MUXD_SOCKET": mux.directory / "run/none"}
    terminals = {}
    for shell, (argv, set_up) in SHELLS.items():
        # The scripts call the real muxctl, whereas the finished lines reach this function.
        record = f"printf '%s\\n' \"$argv[-1]\" >> {shell}.words"
        define = f"function muxctl; {record}; end"
        if shell != "fish":
            define = f"muxctl() {{ printf '%s\\n' \"${{@: -1}}\" >> {shell}.words; }}"
        terminals[shell] = mux.terminal(*argv, env=env, cols=200)
        terminals[shell].enter(f"{set_up}; {define}; touch {shell}.words")
    for shell in SHELLS:
        wait_for((mux.home / f"{shell}.words").exists, f"{shell} to start")
    for count, (line, word) in enumerate(cases, 1):
        for terminal in terminals.values():
            terminal.enter(f"muxctl {line}\t")
        for shell in SHELLS:
            path = mux.home / f"{shell}.words"
            wait_for(lambda: path.read_text().count("\n") == count, f"{shell}: {line}")  # noqa: B023
            assert path.read_text().splitlines()[-1] == word, f"{shell}: {line}"
    assert not (mux.home / "ran").exists()
    assert not list(mux.directory.glob("run/none*")), "Tab started a server"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ls --", ["--all", "--format", "--json", "--saved", "--timeout"]),
        ("help rel", ["relay", "reload"]),
        ("capture --format h", ["html"]),
        ("kill ", ["main"]),
        ("kill -- ", ["-odd", "main"]),
        ("kill main ", []),
        ("new ", []),
        (
            "layout ma",
            [
                "main",
                *(
                    f"main-{way}{end}"
                    for way in ("horizontal", "vertical")
                    for end in ("", "-mirrored")
                ),
            ],
        ),
        ("layout main t", ["tiled"]),
        ("wait --timeout 3 ", ["main"]),
        ("wait --timeout ", []),
        ("wait main --state b", ["blocked"]),
        ("swap main ", ["main"]),
        ("nonsense ", []),
        ("record ", ["main"]),
        ("record --force main ", "files"),
        ("split --cwd ", "files"),
        ("split --cwd=", "files"),
        ("run main -- ls --", "files"),
    ],
)
def test_each_place_in_a_command_offers_what_fits_there(line, expected):
    *before, word = line.split(" ")
    found = candidates(before, word, lambda: ["main", "-odd"])
    assert ("files" if wants_file(before, word) else found) == expected


def test_the_options_before_the_command_complete():
    assert respond("zsh", ["--s"]) == "words\n--socket\n"
    assert respond("zsh", ["-S", ""]) == respond("fish", ["--socket=/t"]) == "files\n"
