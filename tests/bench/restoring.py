"""Times `restore` of 20 sessions of 5 panes, beside tmux making the same from one script."""

import statistics
import time

from peers import Muxd, Tmux
from processes import adopt_orphans, end_descendants
from run import number, print_cells

RUNS, SESSIONS, PANES = 7, 20, 5


def restore():
    """From no server, as after a reboot."""
    with Muxd() as peer:
        shells = ", ".join(['""'] * PANES)
        session = '[[sessions]]\nname = "s{}"\n[[sessions.windows]]\npanes = [{}]\n'
        text = "".join(session.format(at, shells) for at in range(SESSIONS))
        peer.run([peer.program, "up", "-d", peer.file("all.toml", text.encode())])
        peer.run([peer.program, "list", "--saved"])
        end_descendants()
        return timed(peer, [peer.program, "restore"], [peer.program, "panes", "-F", "x"])


def build_in_tmux():
    with Tmux() as peer:
        lines = []
        for at in range(SESSIONS):
            lines += [
                f"new -d -s s{at}",
                *[f"splitw -t s{at} ; selectl -t s{at} tiled"] * (PANES - 1),
            ]
        tmux = [peer.program, "-S", str(peer.directory / "socket"), "-f", "/dev/null"]
        script = peer.file("script", "\n".join(lines).encode() + b"\n")
        return timed(peer, [*tmux, "start", ";", "source", script], [*tmux, "lsp", "-aFx"])


def timed(peer, command, listing):
    started = time.perf_counter()
    peer.run(command)
    seconds = time.perf_counter() - started
    assert peer.run(listing) == b"x\n" * SESSIONS * PANES
    return seconds


def main():
    adopt_orphans()
    ours, theirs = zip(*((restore(), build_in_tmux()) for _ in range(RUNS)), strict=True)
    print_cells([f"{SESSIONS} sessions of {PANES} panes", "ms", "slowest", "times tmux"])
    print_cells(["---"] * 4)
    for name, seconds in (("`muxctl restore`", ours), (f"{Tmux.version()}, from a script", theirs)):
        median = statistics.median(seconds)
        ratio = f"{median / statistics.median(theirs):.1f}"
        print_cells([name, number(median * 1000), number(max(seconds) * 1000), ratio])


if __name__ == "__main__":
    main()
