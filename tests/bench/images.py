"""Times images: beside no multiplexer in kitty, beside tmux in xterm, and under typing.

The first rows need what `make images` does, and the tmux on the PATH must have sixel.
"""

import ctypes
import os
import select
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

import peers  # noqa: F401  (it puts the harness on the path)
from harness import MUXCTL, Mux, wait_for
from harness.desktop import display
from harness.far import far_host
from harness.pictures import COLORS, as_kitty, as_pixels, saved
from PIL import Image, ImageFilter
from processes import memory
from run import number, print_cells
from terminal import ANSWERS, PATIENCE, Terminal

RUNS = 5
AS_KITTY = {b"a=q,t=d": b"\x1b_Gi=31;OK\x1b\\"} | ANSWERS
AS_SIXEL = ANSWERS | {b"\x1b[c": b"\x1b[?62;4;22c"}
KITTY = ["kitty", "--config", "NONE", "-o", "initial_window_width=1980"]
KITTY += ["-o", "initial_window_height=1180", "-o", "remember_window_size=no"]
XTERM = ["xterm", "-ti", "vt340", "-fa", "DejaVu Sans Mono", "-fs", "12", "-geometry", "190x50+0+0"]
XTERM += ["-xrm", "*numColorRegisters: 256", "-e"]
# It prints the file each time that it is told to, and else nothing.
SHOWS = [
    "sh",
    "-c",
    'while :; do read x <go; printf "\\033[H\\033[2J"; read x <go; cat image; done',
]
PLAYS = """
    import itertools, sys, time
    frames = [open(f"frame{number}", "rb").read() for number in range(4)]
    start = time.monotonic()
    for number in itertools.count():
        sys.stdout.buffer.write(b"\\x1b[H" + frames[number % 4])
        sys.stdout.flush()
        open("played", "w").write(f"{number / (time.monotonic() - start)}")
        time.sleep(max(start + (number + 1) / 30 - time.monotonic(), 0))
"""
# No escape sequence or image holds one.
KEYS = [chr(code).encode() for code in range(0x410, 0x450)]
MARK = COLORS["red"]


def photograph(width, height):
    """It compresses as a photograph does. Its bottom right corner is in the colour `MARK`."""
    coarse = (Image.effect_noise((width // 16, height // 16), 90) for _ in "rgb")
    smooth = Image.merge("RGB", list(coarse)).resize((width, height), Image.Resampling.BICUBIC)
    grain = Image.effect_noise((width, height), 40).filter(ImageFilter.SMOOTH).convert("RGB")
    picture = Image.blend(smooth, grain, 0.15)
    picture.paste(MARK, (width - 60, height - 60, width, height))
    return picture


def as_sixel(picture):
    return subprocess.run(["img2sixel"], input=saved(picture), capture_output=True).stdout


class Eye:
    """Looks at one pixel of the display."""

    def __init__(self, env):
        self._x = x = ctypes.CDLL("libX11.so.6")
        x.XOpenDisplay.restype = x.XGetImage.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(x.XOpenDisplay(env["DISPLAY"].encode()))

    def wait(self, place, for_mark):
        x, deadline = self._x, time.monotonic() + PATIENCE
        root = x.XDefaultRootWindow(self._display)
        while time.monotonic() < deadline:
            image = ctypes.c_void_p(x.XGetImage(self._display, root, *place, 1, 1, 0xFFFFFF, 2))
            rgb = (x.XGetPixel(image, 0, 0) & 0xFFFFFF).to_bytes(3)
            x.XDestroyImage(image)
            if all(abs(a - b) < 30 for a, b in zip(rgb, MARK, strict=True)) == for_mark:
                return
            time.sleep(0.002)
        raise TimeoutError("the image did not show, or did not go")


def prepared(mux, peer, image, is_split=False):
    """The command that runs `SHOWS` under this peer."""
    (mux.home / "image").write_bytes(image)
    os.mkfifo(mux.home / "go")
    if peer == "muxd":
        mux.new("main", *SHOWS)
        if is_split:
            mux.run("split", "main", "-d", "--right")
        return [MUXCTL, "attach", "main"]
    tmux = ["tmux", "-S", str(mux.directory / "tmux"), "-f", "/dev/null"]
    return [*tmux, "new", *SHOWS, ";", "splitw", "-dh"] if peer == "tmux" else SHOWS


def go(mux):
    (mux.home / "go").write_text("\n")
    return time.monotonic()


def to_pixels(env, eye, terminal, peer, image, size):
    """Seconds for each of several showings, of which the first is the server's first image."""
    place, times = (size[0] - 25, size[1] - 25), []
    with Mux() as mux:
        argv = prepared(mux, peer, image, is_split=terminal is XTERM)
        mux.spawn([*terminal, *argv], env=env, stderr=subprocess.DEVNULL)
        time.sleep(2.5)
        for _ in range(3):
            go(mux)
            eye.wait(place, for_mark=False)
            time.sleep(0.5)
            started = go(mux)
            eye.wait(place, for_mark=True)
            times.append(time.monotonic() - started)
            time.sleep(0.3)
    return times


def in_terminal(mux, argv, answers):
    terminal = Terminal(["env", "-C", str(mux.home), *argv], mux.env, answers)
    terminal.settle(0.7)
    return terminal


def to_bytes(peer, image):
    """The same for a terminal that only reads, and so takes no time of its own."""
    times = []
    with Mux() as mux:
        terminal = in_terminal(mux, prepared(mux, peer, image), AS_KITTY)
        for _ in range(3):
            go(mux)
            terminal.settle(0.3)
            started = go(mux)
            times.append(terminal.wait_for(b"a=p," if peer == "muxd" else b"m=0;") - started)
            terminal.settle(0.1)
        terminal.hang_up()
    return times


def compare(name, measure, peer):
    runs = [(measure("muxd"), measure(peer)) for _ in range(RUNS)]
    theirs = statistics.median(each for _, times in runs for each in times[1:])
    first = statistics.median(times[0] for times, _ in runs)
    later = statistics.median(each for times, _ in runs for each in times[1:])
    ours = f"{number(later * 1000)} ({number(first * 1000)})"
    print_cells([name, ours, f"{number(theirs * 1000)}, {peer}", f"{later / theirs:.2f}"])


def echoes(terminal, pause):
    times = []
    for key in KEYS:
        typed = terminal.type(key)
        times.append(terminal.wait_for(key) - typed)
        deadline = time.monotonic() + pause
        while select.select([terminal.master], [], [], max(deadline - time.monotonic(), 0))[0]:
            terminal.read()
            if time.monotonic() > deadline:
                break
    return times


def summary(times):
    times = sorted(times)
    worst = f"99th percentile {number(times[len(times) * 99 // 100] * 1000)} ms"
    return f"median {number(statistics.median(times) * 1000)} ms, {worst}"


def beside_a_video(answers, encode):
    with Mux() as mux:
        for at in range(4):
            (mux.home / f"frame{at}").write_bytes(encode(photograph(640, 360)))
        mux.new("main", "cat")
        mux.run("split", "main", "-d", "--right", "--", *mux.python(PLAYS))
        terminal = Terminal([MUXCTL, "attach", "main"], mux.env, answers)
        terminal.read_slowly(10**9, 2)
        status, times, sizes, shown = mux.json("status"), [], [], 0
        seconds = 0
        for _ in range(5):
            terminal.read_slowly(10**9, 0.2)  # what has piled up while this was counting
            del terminal.received[20:]
            started = time.monotonic()
            times += echoes(terminal, 0.04)
            seconds += time.monotonic() - started
            shown += b"".join(data for _, data in terminal.received[20:]).count(
                b"a=p," if answers is AS_KITTY else b"\x1bP0;"
            )
            terminal.type(b"\r")
            sizes.append(memory([status["pid"], status["keeper_pid"]]) / 1e6)
        rate = shown / seconds
        played = float(wait_for(lambda: mux.written("played")))
        terminal.hang_up()
    frames = f"{played:.0f} frames a second in, {rate:.0f} out"
    return f"echo {summary(times)}; {frames}; {sizes[0]:.0f} MB, then {sizes[-1]:.0f} MB"


@contextmanager
def far_terminal(answers, image):
    with Mux() as mux, Mux() as near, far_host(mux) as far:
        far.reach_from(near)
        prepared(mux, "muxd", image)
        mux.run("split", "main", "--right", "--", "cat")
        terminal = in_terminal(near, [MUXCTL, "-H", "far", "attach", "main"], answers)
        while not mux.json("clients"):
            terminal.settle(0.5)
        far.network.rate = 100_000
        yield mux, terminal
        terminal.hang_up()


def on_a_slow_link(answers, image):
    with far_terminal(answers, image) as (mux, terminal):
        go(mux)
        terminal.settle(0.3)
        seen, started = len(terminal.received), go(mux)
        times = echoes(terminal, 0.1)
        count = sum(len(data) for _, data in terminal.received[seen:])
    return f"echo {summary(times)}; {count / (time.monotonic() - started) / 1000:.0f} kB/s of image"


def for_a_change_of_window(image):
    with Mux() as mux:
        terminal = in_terminal(mux, prepared(mux, "muxd", image, is_split=True), AS_KITTY)
        for _ in range(2):
            go(mux)
            terminal.settle(0.5)
        seen = len(terminal.received)
        for keys in (b"\x02c", b"\x02p"):
            terminal.type(keys)
            terminal.settle(0.5)
        sent = b"".join(data for _, data in terminal.received[seen:])
        terminal.hang_up()
    return (
        f"{sent.count(b'a=p,')} placement, {sent.count(b'a=t,')} images, {len(sent)} bytes in all"
    )


def main(parts):
    large, small = photograph(1920, 1080), photograph(640, 480)
    forms = {"PNG": as_kitty(large), "raw": as_pixels(large)}
    print_cells(["image", "muxd, ms (a server's first)", "peer, ms", "ratio"])
    print_cells(["---"] * 4)
    if "real" in parts:
        with display("2000x1200") as env:
            eye = Eye(env)
            rows = [
                (f"1920x1080 {name} in kitty", KITTY, "none", forms[name], large) for name in forms
            ]
            rows.append(
                ("640x480 sixel in a split, in xterm", XTERM, "tmux", as_sixel(small), small)
            )
            for name, terminal, peer, image, picture in rows:
                arguments = (env, eye, terminal), (image, picture.size)
                compare(name, lambda each, a=arguments: to_pixels(*a[0], each, *a[1]), peer)
    for name, image in forms.items() if "bytes" in parts else ():
        compare(f"1920x1080 {name}, only read", lambda each, i=image: to_bytes(each, i), "none")
    if "typing" in parts:
        print("\nTo another window and back, in kitty:", for_a_change_of_window(forms["PNG"]))
        for name, answers, encode in (
            ("kitty", AS_KITTY, as_pixels),
            ("sixel", AS_SIXEL, as_sixel),
        ):
            print(f"Beside a {name} video of 640x360:", beside_a_video(answers, encode))
            image = encode(photograph(900, 900))
            print(f"While a {name} image loads at 100 kB/s:", on_a_slow_link(answers, image))


if __name__ == "__main__":
    main(sys.argv[1:] or ["real", "bytes", "typing"])
