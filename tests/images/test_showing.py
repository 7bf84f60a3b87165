"""What a user sees of images, on each kind of terminal."""

import base64
import os
import random
import re
import resource
from pathlib import Path

import pytest
from harness import Mux, Puppet, processes, wait_for
from harness.far import attach as attach_far
from harness.graphics import ANSWERS, expect_picture, terminal_options
from harness.killing import crash, status
from harness.pictures import (
    PROTOCOLS,
    as_iterm2,
    as_kitty,
    as_pixels,
    as_sixel,
    command,
    passed_through,
    plain,
    quarters,
)
from PIL import Image

from muxd.images.placeholders import MARKS

pytestmark = pytest.mark.any_server

PICTURE = quarters(64, 64)
CELLS = ["rrrrgggg"] * 2 + ["bbbbyyyy"] * 2
WITHOUT_TITLES = 'pane_border_status = "off"\n'
RIGHT = 41  # the first column of the right-hand pane
on_every_terminal = pytest.mark.parametrize("kind", ANSWERS)
on_both_sorts = pytest.mark.parametrize("kind", ["kitty", "sixel"])


@pytest.fixture(autouse=True)
def panes_start_in_the_top_row(mux):
    mux.configure(WITHOUT_TITLES)


def attached(mux, kind, **options):
    return mux.attach("main", **terminal_options(kind, **options))


def in_a_split(mux, kind):
    """A terminal, and the program in its right-hand pane, which has the focus."""
    mux.new("main", "cat")
    mux.run("split", "main", "--right", "--", *(program := Puppet(mux)).argv)
    return attached(mux, kind), program


@on_both_sorts
def test_a_floating_pane_shows_an_image_and_covers_one(mux, kind):
    beneath, inside = Puppet(mux).start(), Puppet(mux)
    mux.run("float", "main", "--size", "20x10", "--at", "4,0", "--", *inside.argv)
    terminal = attached(mux, kind)
    for program in (beneath, inside):
        program.print(as_kitty(PICTURE))
    expect_picture(terminal, (0, 0, [row[:4] for row in CELLS]), (5, 1, CELLS))
    mux.run("float", "main")
    expect_picture(terminal, (0, 0, CELLS))


def open_files(pid):
    """The server has two descriptors for each, one of them in case the keeper dies."""
    fds = list(Path(f"/proc/{pid}/fd").iterdir())
    try:
        return len({fd.stat().st_ino for fd in fds if "muxd-image" in os.readlink(fd)})
    except FileNotFoundError:
        return None


@on_every_terminal
def test_each_protocol_shows_in_a_split_and_scrolls_with_its_text(mux, kind):
    terminal, program = in_a_split(mux, kind)
    for at, encode in enumerate(PROTOCOLS.values()):
        program.print(b"\x1b[%d;3H%s" % (2 + 5 * at, encode(PICTURE)))
    expect_picture(terminal, *((RIGHT + 2, top, CELLS) for top in (1, 6, 11)))
    program.print("\x1b[23H\n\n\nend")
    expect_picture(terminal, (RIGHT + 2, 0, CELLS[2:]), *((RIGHT + 2, y, CELLS) for y in (3, 8)))
    terminal.expect("end")
    wait_for(lambda: terminal.cursor == (RIGHT + 3, 22), "the cursor")


@on_every_terminal
def test_borders_popups_and_the_status_line_crop_an_image(mux, kind):
    program = Puppet(mux).start()
    mux.run("split", "main", "-d", "--right", "--", "cat")
    terminal = attached(mux, kind)
    program.print(b"\x1b[21;35H" + as_kitty(PICTURE, "a=T,C=1") + b"\x1b[2;1H" + as_sixel(PICTURE))
    corner = (34, 20, [row[:6] for row in CELLS[:3]])
    expect_picture(terminal, corner, (0, 1, CELLS))
    place = ("-x", "2", "-y", "9", "-w", "4", "-h", "7")
    mux.spawn(["muxctl", "tmux", "--", "display-popup", "-E", *place, "read line"])
    expect_picture(terminal, corner, (0, 1, [CELLS[0], "rr    gg", "bb    yy", "bb    yy"]))
    terminal.type("\r")
    expect_picture(terminal, corner, (0, 1, CELLS))


def test_a_popup_shows_its_own_image(mux):
    mux.new("main", "cat")
    terminal = attached(mux, "kitty")
    (mux.home / "image").write_bytes(as_kitty(PICTURE, "a=T,C=1"))
    place = ("-x", "10", "-y", "7", "-w", "8", "-h", "5")
    mux.spawn(["muxctl", "tmux", "--", "display-popup", "-E", *place, "cat image; read line"])
    expect_picture(terminal, (11, 3, [row[:6] for row in CELLS[:3]]))
    terminal.type("\r")
    expect_picture(terminal)


@on_every_terminal
def test_an_image_goes_with_its_window_its_pane_and_a_detach(mux, kind):
    terminal, program = in_a_split(mux, kind)
    program.print(as_kitty(PICTURE))
    expect_picture(terminal, (RIGHT, 0, CELLS))
    mux.run("window", "main", "--", *(other := Puppet(mux)).argv)
    expect_picture(terminal)
    other.print(b"\n" + as_kitty(plain(16, 16, "blue")))
    expect_picture(terminal, (0, 1, ["bb"]))
    terminal.type("\x02p")
    expect_picture(terminal, (RIGHT, 0, CELLS))
    mux.run("kill", "main:0.1")
    expect_picture(terminal)
    terminal.type("\x02n")
    expect_picture(terminal, (0, 1, ["bb"]))
    terminal.type("\x02d")
    terminal.wait()
    assert terminal.screen.colors() == terminal.screen.stored == {}


def test_a_kitty_terminal_is_sent_each_image_once(mux):
    terminal, program = in_a_split(mux, "kitty")
    program.print(as_kitty(PICTURE) + b"\r\n" + as_sixel(PICTURE))
    expect_picture(terminal, (RIGHT, 0, CELLS * 2))
    mux.run("window", "main", "--", "cat")
    expect_picture(terminal)
    terminal.type("\x02p")
    expect_picture(terminal, (RIGHT, 0, CELLS * 2))
    mux.run("tmux", "--", "refresh-client", "-t", terminal.name)
    terminal.resize(60, 24)
    expect_picture(terminal, (31, 0, CELLS * 2))
    program.print("\x1b[23H\n")
    expect_picture(terminal, (31, 0, (CELLS * 2)[1:]))
    assert terminal.screen.uploads == 2


def test_text_beside_a_sixel_does_not_have_it_sent_again(mux):
    terminal, program = in_a_split(mux, "sixel")
    program.print(b"\x1b[1;9H" + as_sixel(PICTURE))
    expect_picture(terminal, (RIGHT + 8, 0, CELLS))
    for word in ("left", "aside"):
        program.print(f"\x1b[2;1H{word}\x1b[3;20H\x1b[1m{word}")
        wait_for(lambda word=word: terminal.text.count(word) == 2, word)
        expect_picture(terminal, (RIGHT + 8, 0, CELLS))
    assert terminal.screen.uploads == 1


def test_clients_of_different_kinds_and_fonts_see_the_same_cells(mux):
    first, program = in_a_split(mux, "kitty")
    fonts = {"kitty": (11, 23), "sixel": (6, 12), "iterm2": (10, 20), "blocks": (0, 0)}
    others = [attached(mux, kind, cell=cell) for kind, cell in fonts.items()]
    first.type("x")
    program.expect(b"x")
    program.print(as_kitty(PICTURE) + b"\r\n" + as_sixel(PICTURE))
    for terminal in (first, *others):
        expect_picture(terminal, (RIGHT, 0, CELLS * 2))


def test_the_option_chooses_the_protocol(mux):
    terminal, program = in_a_split(mux, "kitty")
    program.print(as_kitty(PICTURE))
    expect_picture(terminal, (RIGHT, 0, CELLS))
    mux.run("set", "image_protocol", "blocks")
    terminal.expect("▀▀▀▀")
    expect_picture(terminal, (RIGHT, 0, CELLS))
    assert terminal.screen.placements == {}


def test_a_sixel_keeps_to_the_terminals_limits(mux):
    limits = {b"\x1b[?1;1;0S": b"\x1b[?1;0;16S", b"\x1b[?2;4;0S": b"\x1b[?2;0;40;40S"}
    program = Puppet(mux).start()
    terminal = attached(mux, "sixel", answers=limits)
    picture = PICTURE.copy()
    for x in range(64):
        picture.putpixel((x, 0), (4 * x, 0, 0))
    program.print(as_sixel(picture))
    expect_picture(terminal, (0, 0, CELLS))
    assert max(int(side) for side in re.findall(rb'q"1;1;(\d+)', terminal.raw)) == 40
    assert max(int(register) for register in re.findall(rb"#(\d+);2", terminal.raw)) < 16


@on_both_sorts
def test_images_lie_over_and_under_text_and_each_other(mux, kind):
    terminal, program = in_a_split(mux, kind)
    with_hole = plain(32, 16, "green").convert("RGBA")
    with_hole.paste((0, 0, 0, 0), (8, 0, 16, 16))
    program.print(
        as_pixels(with_hole, "a=T,C=1,z=5", compressed=True)
        + as_kitty(plain(48, 16, "red"), "a=T,C=1,z=1")
        + b"\r\nab d\r"
        + as_kitty(plain(48, 16, "blue"), "a=T,C=1,z=-1")
    )
    expect_picture(terminal, (RIGHT, 0, ["grggrr", "  b bb"]))
    assert terminal.lines[1][RIGHT:] == "ab d"
    program.print(command("a=d,d=z,z=5"))
    expect_picture(terminal, (RIGHT, 0, ["rrrrrr", "  b bb"]))


@on_both_sorts
def test_placeholders_show_their_image_wherever_they_are_printed(mux, kind):
    terminal, program = in_a_split(mux, kind)
    rows = (f"\U0010eeee{MARKS[y]}" + "\U0010eeee" * 7 + "\r\n" for y in range(4))
    program.print(passed_through(as_kitty(PICTURE, "a=T,U=1,i=65793,c=8,r=4,q=2")))
    program.print("\x1b[38;2;1;1;1m" + "".join(rows) + f"\U0010eeee{MARKS[3]}{MARKS[7]}")
    expect_picture(terminal, (RIGHT, 0, [*CELLS, "y"]))
    program.print("\x1b[2H\x1b[M")
    expect_picture(terminal, (RIGHT, 0, [*CELLS[1:], "y"]))
    assert "\U0010eeee".encode() not in terminal.raw


def test_a_passed_through_position_is_the_terminals(mux):
    terminal, program = in_a_split(mux, "kitty")
    program.print(passed_through(b"\x1b[s\x1b[3;50H%s\x1b[u" % as_kitty(PICTURE)))
    expect_picture(terminal, (49, 2, CELLS))


def test_passthrough_can_be_turned_off(mux):
    mux.configure(f'{WITHOUT_TITLES}allow_passthrough = "off"')
    terminal, program = in_a_split(mux, "kitty")
    program.print(passed_through(as_kitty(PICTURE)) + as_kitty(plain(8, 16, "red")))
    expect_picture(terminal, (RIGHT, 0, ["r"]))


@on_both_sorts
def test_history_shows_in_copy_mode_through_a_reflow(mux, kind):
    terminal, program = in_a_split(mux, kind)
    program.print(b"x" * 35 + b"\r\n" + as_sixel(PICTURE) + b"\r\n" * 40 + b"end")
    terminal.expect("end")
    expect_picture(terminal)
    mux.run("tmux", "--", "copy-mode", ";", "send", "-X", "history-top")
    expect_picture(terminal, (RIGHT, 1, CELLS))
    terminal.resize(60, 24)
    mux.run("tmux", "--", "send", "-X", "history-top")
    expect_picture(terminal, (31, 2, CELLS))
    terminal.type("q")
    expect_picture(terminal)
    mux.run("tmux", "--", "copy-mode", ";", "send", "-X", "history-top")
    expect_picture(terminal, (31, 2, CELLS))


@on_every_terminal
def test_a_single_pane_fills_the_terminals_own_scrollback(mux, kind):
    program = Puppet(mux).start()
    terminal = attached(mux, kind)
    tall = ["rg"] * 20 + ["by"] * 20
    program.print(b"first\r\n" + as_kitty(quarters(16, 640)) + b"\r\nlast")
    expect_picture(terminal, (0, 0, tall[17:]))
    program.print("".join(f"\r\n{number}" for number in range(30)))
    terminal.expect_line("29")
    assert not terminal.screen.alternate
    assert list(filter(None, terminal.screen.scrollback_colors)) == tall
    text = [line for line in terminal.all_lines if line.strip("▀")]
    assert text == ["first", "last", *map(str, range(30))]
    program.print("\x1b[31;5mas it is")
    terminal.expect_raw(b"\x1b[31;5mas it is")


@on_both_sorts
def test_a_full_screen_programs_images_go_when_it_leaves(mux, kind):
    program = Puppet(mux).start()
    terminal = attached(mux, kind)
    program.print(as_iterm2(PICTURE))
    expect_picture(terminal, (0, 0, CELLS))
    program.print(b"\x1b[?1049h\x1b[21;5H" + as_sixel(PICTURE))
    expect_picture(terminal, (4, 20, CELLS))
    program.print("\x1b[?1049l")
    expect_picture(terminal, (0, 0, CELLS))


@on_both_sorts
@pytest.mark.parametrize("encode", [as_sixel, as_pixels])
@pytest.mark.own_server
def test_a_video_plays_and_keeps_only_its_last_frame(mux, kind, encode):
    terminal, program = in_a_split(mux, kind)
    for color in ("red", "green", "blue"):
        frames = (plain(32, 32, each) for each in ["yellow"] * 20 + [color])
        program.print(b"".join(b"\x1b[H" + encode(frame) for frame in frames))
        expect_picture(terminal, (RIGHT, 0, [color[0] * 4] * 2))
    wait_for(lambda: open_files(status(mux)["keeper_pid"]) == 1, "the keeper to have one frame")
    wait_for(lambda: len(terminal.screen.stored) <= 1, "the terminal to have one")


@pytest.mark.parametrize("event", ["crash", "upgrade"])
@pytest.mark.own_server
def test_images_outlive_the_server_on_the_screen_and_in_history(mux, event):
    terminal, program = in_a_split(mux, "kitty")
    program.print(as_iterm2(PICTURE, format="JPEG") + b"\r\n" * 40)
    program.print(as_kitty(plain(8, 16, "red"), "a=t,i=7,q=2") + as_kitty(PICTURE) + b"\r\n")
    program.print(as_sixel(PICTURE) + b"\x1b[A\x1b[2X\r\n\n")
    seen = [*CELLS, *CELLS[:3], "  bbyyyy"]
    expect_picture(terminal, (RIGHT, 13, seen))
    terminal.resize(70, 24)
    expect_picture(terminal, (36, 13, seen))
    for _ in range(2):
        crash(mux) if event == "crash" else mux.run("upgrade", "--force")
    program.print(command("a=p,i=7,q=2"))
    expect_picture(terminal, (36, 13, [*seen, "", "r"]))
    other = mux.attach("main", cols=70, **terminal_options("sixel"))
    program.print("\x1b[21H\x1b[K")
    expect_picture(other, (36, 13, [*seen[:-1], "", "", "r"]))
    mux.run("tmux", "--", "copy-mode", ";", "send", "-X", "history-top")
    wait_for(lambda: any(each.screen.colors().get((36, 0)) == "r" for each in (terminal, other)))


@pytest.mark.own_server
def test_a_closed_pane_frees_its_images(mux):
    terminal, program = in_a_split(mux, "sixel")
    program.print(as_kitty(PICTURE) + as_kitty(PICTURE, "a=t,i=1,q=2"))
    pids = [status(mux)[name] for name in ("pid", "keeper_pid")]
    wait_for(lambda: [open_files(pid) for pid in pids] == [2, 2], "two images")
    expect_picture(terminal, (RIGHT, 0, CELLS))
    mux.run("kill", "main:0.1")
    wait_for(lambda: [open_files(pid) for pid in pids] == [0, 0], "no image")


@pytest.mark.own_server
def test_a_killed_worker_is_replaced(mux):
    terminal, program = in_a_split(mux, "blocks")
    program.print(as_kitty(PICTURE))
    expect_picture(terminal, (RIGHT, 0, CELLS))
    family = processes.started_in(mux.directory)
    (worker,) = (pid for pid in family if b"muxd.images.codecs" in processes.command_line(pid))
    processes.kill_all([worker])
    program.print(b"\r\n" + as_kitty(PICTURE))
    expect_picture(terminal, (RIGHT, 0, CELLS * 2))


@pytest.mark.own_server
def test_a_bad_image_is_named_and_costs_no_other(mux):
    terminal, program = in_a_split(mux, "kitty")
    program.print(as_kitty(PICTURE) + b'\x1bPq"1;1;60000;60000#0~\x1b\\\r\n' + as_sixel(PICTURE))
    terminal.expect("an image in %1 is not shown: it is 60000x60000")
    expect_picture(terminal, (RIGHT, 0, CELLS * 2))


@pytest.mark.own_server
def test_programs_are_told_the_pixels_of_the_active_client(mux):
    source = """
        import fcntl, struct, sys
        for _ in sys.stdin:
            print("size", *struct.unpack("4H", fcntl.ioctl(0, 0x5413, bytes(8))))
    """
    mux.run("new", "alone", "-d", "--", *mux.python(source))
    first = mux.attach("main", "--", *mux.python(source), cell=(10, 21))
    first.type("\r")
    first.expect("size 24 80 800 504")
    answers = {b"\x1b[16t": b"\x1b[6;30;14t"}
    second = mux.attach("main", **terminal_options("blocks", cell=(0, 0), answers=answers))
    wait_for(lambda: second.type("\r") or "size 24 80 1120 720" in second.text, "its pixels")
    mux.run("detach", "main")
    crash(mux)
    mux.run("send", "main", "", "--enter")
    assert mux.run("tmux", "--", "display", "-pt", "main", "#{window_cell_width}").stdout == "14\n"
    mux.run("send", "alone", "", "--enter")
    mux.expect("alone", "size 24 80 640 384")


@on_both_sorts
def test_an_echo_overtakes_an_image_on_a_slow_far_link(mux, far, kind):
    mux.new("main", "cat")
    mux.run("split", "main", "-d", "--right", "--", *(program := Puppet(mux)).argv)
    noise = Image.frombytes("RGB", (304, 320), random.Random(1).randbytes(304 * 320 * 3))
    with Mux() as near:
        far.reach_from(near)
        terminal = attach_far(near, mux, "main", **terminal_options(kind))
        terminal.expect("main")
        far.network.rate = 100_000
        before = len(terminal.raw)
        program.print(as_kitty(noise))
        wait_for(lambda: len(terminal.raw) > before + 20_000, "the image to begin")
        typed_at = len(terminal.raw)
        terminal.type("é")
        terminal.expect_raw("é".encode())
        assert terminal.raw.index("é".encode()) - typed_at < 30_000
        far.network.rate = None
        expect_picture(terminal, (RIGHT, 0, ["?" * 38] * 20), in_any_color=True)


@pytest.mark.own_server
def test_past_the_servers_quota_the_pane_with_the_most_loses_its_oldest(mux):
    first = Puppet(mux).start()
    mux.run("split", "main", "--right", "--", *(second := Puppet(mux)).argv)
    terminal = attached(mux, "kitty")
    resource.prlimit(status(mux)["pid"], resource.RLIMIT_NOFILE, (80, 80))  # for ten images
    first.print(as_kitty(plain(8, 16, "red")))
    expect_picture(terminal, (0, 0, ["r"]))
    second.print(as_kitty(plain(8, 16, "blue")) * 12)
    expect_picture(terminal, (0, 0, ["r"]), (RIGHT + 3, 0, ["b" * 9]))


@pytest.mark.own_server
def test_an_upgrade_waits_for_the_rest_of_an_image(mux):
    terminal, program = in_a_split(mux, "kitty")
    data = as_pixels(PICTURE)
    program.print(b"begun\r\n" + data[:5000])
    terminal.expect("begun")
    upgrade = mux.spawn(["muxctl", "upgrade", "--force"])
    keeper = status(mux)["keeper_pid"]
    wait_for(lambda: len(processes.children(keeper)) == 4, "two programs and two servers")
    program.print(data[5000:])
    assert upgrade.wait() == 0
    expect_picture(attached(mux, "sixel"), (RIGHT, 1, CELLS))


@pytest.mark.own_server
def test_a_crash_in_the_middle_of_an_image_leaves_no_junk(mux):
    terminal, program = in_a_split(mux, "kitty")
    data = as_sixel(PICTURE)
    program.print(b"begun\r\n" + data[:500])
    terminal.expect("begun")
    crash(mux)
    program.print(data[500:] + b"end\r\n" + data)
    expect_picture(terminal, (RIGHT, 2, CELLS))
    assert mux.capture("main:0.1").split() == ["begun", "end"]


def test_a_bell_and_a_copy_arrive_with_a_single_panes_first_image(mux):
    program = Puppet(mux).start()
    terminal = attached(mux, "kitty")
    program.print("ready\r\n")
    terminal.expect("ready")
    program.print(as_kitty(PICTURE) + b"\x1b]52;c;aGk=\x1b\\\a")
    expect_picture(terminal, (0, 1, CELLS))
    assert terminal.raw.count(b"\x1b]52;c;aGk=") == terminal.raw.count(b"\a") == 1


def test_an_image_is_sent_again_for_the_other_screen(mux):
    program = Puppet(mux).start()
    terminal = attached(mux, "kitty")
    program.print(as_kitty(PICTURE, "a=T,i=7,q=2"))
    expect_picture(terminal, (0, 0, CELLS))
    program.print("\r\n" * 40)
    expect_picture(terminal)
    program.print("\x1b[?1049h\x1b[Hthere\r\n")
    terminal.expect("there")
    program.print(command("a=p,i=7,q=2"))
    expect_picture(terminal, (0, 1, CELLS))


@on_both_sorts
def test_a_clear_image_with_no_id_is_laid_over_another(mux, kind):
    terminal, program = in_a_split(mux, kind)
    overlay = Image.new("RGBA", (24, 16))
    overlay.paste(plain(8, 16, "blue"), (8, 0))
    program.print(as_kitty(plain(24, 16, "red"), "a=T,C=1") + as_kitty(overlay))
    expect_picture(terminal, (RIGHT, 0, ["rbr"]))


@on_both_sorts
def test_an_attach_puts_the_top_of_a_half_shown_image_in_the_scrollback(mux, kind):
    program = Puppet(mux).start()
    program.print(b"first\r\n" + as_kitty(PICTURE) + b"\r\n" * 22 + b"last")
    mux.expect("main", "last")
    terminal = attached(mux, kind)
    terminal.expect("last")
    expect_picture(terminal, (0, 0, CELLS[2:]))
    assert terminal.screen.scrollback_colors[-3:] == ["", *CELLS[:2]]
    assert terminal.screen.scrollback[-3] == "first"


@pytest.mark.parametrize("encode", [as_sixel, as_kitty])
def test_an_opaque_frame_is_printed_over_the_last_with_no_erasing(mux, encode):
    terminal, program = in_a_split(mux, "sixel")
    for color in ("red", "green"):
        before = len(terminal.raw)
        program.print(b"\x1b[H" + encode(plain(30, 30, color)))
        expect_picture(terminal, (RIGHT, 0, [color[0] * 4] * 2))
    assert not re.search(rb"\x1b\[\d+X", terminal.raw[before:])


def test_a_terminal_that_reads_no_shared_memory_gets_the_data_and_none_is_left(mux):
    terminal, program = in_a_split(mux, "kitty")
    program.print(as_pixels(quarters(400, 400), "a=T,c=8,r=4"))
    expect_picture(terminal, (RIGHT, 0, CELLS))
    (probe,) = re.findall(rb"a=q,[^;]*t=s[^;]*;([^\x1b]+)", terminal.raw)
    assert not os.path.exists(b"/dev/shm" + base64.b64decode(probe))


@on_every_terminal
def test_a_clients_features_name_sixel_if_its_terminal_has_it(mux, kind):
    terminal, program = in_a_split(mux, kind)
    # An image shows only once the terminal has said what it has.
    program.print(as_kitty(PICTURE))
    expect_picture(terminal, (RIGHT, 0, CELLS))
    listed = mux.run("tmux", "--", "list-clients", "-F", "#{client_termfeatures}").stdout
    features = listed.strip().split(",")
    assert "mouse" in features
    assert ("sixel" in features) == (kind == "sixel")
