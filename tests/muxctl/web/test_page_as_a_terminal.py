"""The page in Chromium at a desktop's size: a full terminal, which heals."""

import io
import os
import signal

from harness import PROMPT, Puppet, pictures, wait_for, wait_until_equal
from harness.browser import DESKTOP, Web, expect_row, screen_of
from harness.network import Network
from PIL import Image
from playwright.sync_api import expect

# The column at which the last character of each row is drawn, if that is a bar.
COLUMNS_OF_BARS = """() => {
  const sheet = document.querySelector(".sheet");
  const width = parseFloat(sheet.style.getPropertyValue("--width"));
  const texts = document.createTreeWalker(sheet, NodeFilter.SHOW_TEXT), found = [];
  for (let node; (node = texts.nextNode()); ) {
    const at = node.data.indexOf("|"), range = new Range();
    if (at < 0) continue;
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    found.push(range.getBoundingClientRect().left / width);
  }
  return found;
}"""


def terminal(visit, link, shown, **options):
    page = visit(link, DESKTOP, **options)
    page.get_by_role("link", name="Terminal of main").click()
    expect_row(page, shown)
    return page


def point(page, x, y):
    """The middle of a cell."""
    sheet = page.locator(".sheet")
    sizes = (f"e => parseFloat(e.style.getPropertyValue('--{n}'))" for n in ("width", "height"))
    (width, height), box = map(sheet.evaluate, sizes), sheet.bounding_box()
    return box["x"] + (x + 0.5) * width, box["y"] + (y + 0.5) * height


def test_keys_pastes_and_the_mouse_reach_a_program_as_it_has_asked(web, api, visit):
    program = Puppet(web.mux).start()
    program.print("ready")
    page = terminal(
        visit, web.new_link(), "ready", permissions=["clipboard-read", "clipboard-write"]
    )
    keys = ["a", "Enter", "Backspace", "Shift+Tab", "Escape", "ArrowUp", "Control+ArrowLeft", "F1"]
    keys += ["F5", "Control+c", "Control+v", "Alt+b", "Alt+Shift+B", "Control+Space", "Shift+Enter"]
    for key in keys:
        page.keyboard.press(key)
    sent = b"a\r\x7f\x1b[Z\x1b\x1b[A\x1b[1;5D\x1bOP\x1b[15~\x03\x16\x1bb\x1bB\0\r"
    program.expect(sent)

    program.print("\x1b[?1;1000;1006;2004h\x1b[>1u modes")
    expect_row(page, "modes")
    for key in ("Escape", "Control+i", "Shift+Enter"):
        page.keyboard.press(key)
    page.mouse.click(*point(page, 4, 2))
    page.mouse.wheel(0, -60)
    sent += b"\x1b[27u\x1b[105;5u\x1b[13;2u\x1b[<0;5;3M\x1b[<0;5;3m\x1b[<64;5;3M"
    program.expect(sent)
    page.evaluate("text => navigator.clipboard.writeText(text)", "a\n\x1b[201~" + "é" * 200_000)
    page.keyboard.press("Control+Shift+V")
    program.expect(sent + b"\x1b[200~a\r[201~" + "é".encode() * 200_000 + b"\x1b[201~")
    page.keyboard.press("Control+F6")
    expect(page.get_by_role("link", name="Text")).to_be_focused()


def test_it_takes_the_size_only_when_its_user_types(web, api, visit):
    mux = web.mux
    desk = mux.attach("main", cols=70, rows=20)
    desk.expect(PROMPT)
    page = terminal(visit, web.new_link(), PROMPT)
    page.set_viewport_size({"width": 900, "height": 500})
    page.mouse.click(100, 100)
    wait_until_equal(lambda: len(screen_of(page)) < 30, True)

    def size():
        return api.pane("main").format("#{window_width}x#{window_height}")

    assert size() == "70x20"
    desk.type("\x02d")
    desk.wait()
    assert size() == "70x20"
    page.keyboard.type("x")
    wait_until_equal(size, f"{api.clients()[0]['cols']}x{len(screen_of(page))}")


def test_splits_bindings_real_programs_and_copying(web, api, visit):
    web.mux.new("main")
    page = terminal(
        visit, web.new_link(), PROMPT, permissions=["clipboard-read", "clipboard-write"]
    )
    keyboard = page.keyboard
    keyboard.type("vim -u NONE -N note\n")
    expect_row(page, "~")
    keyboard.type("ifirst words")
    keyboard.press("Escape")
    keyboard.press("Control+b")
    keyboard.type("%seq 50 | fzf >chosen\n")
    expect_row(page, "50/50")
    keyboard.type("42")
    expect_row(page, "1/50")
    keyboard.press("Enter")
    wait_until_equal(lambda: web.mux.written("chosen"), "42\n")
    assert "│" in screen_of(page)[3] and "main" in screen_of(page)[-1]

    def drag(start, end):
        page.mouse.move(*point(page, *start))
        page.mouse.down()
        page.mouse.move(*point(page, *end), steps=2)
        page.mouse.up()

    def clipboard():
        return page.evaluate("navigator.clipboard.readText()")

    drag((6, 1), (10, 1))
    wait_until_equal(clipboard, "words")
    keyboard.down("Shift")
    drag((-0.3, 1), (4.4, 1))
    keyboard.up("Shift")
    api.pane("main:0.0").send("ggOnew line\x1b")  # the selected row stays until it is copied
    wait_for(lambda: screen_of(page)[2].startswith("first words"), "the row below")
    keyboard.press("Control+c")
    wait_until_equal(clipboard, "first")
    expect_row(page, "new line")
    keyboard.type(":wq\n")
    wait_until_equal(lambda: web.mux.written("note"), "new line\nfirst words\n")
    keyboard.press("Control+b")
    keyboard.type("f")
    expect_row(page, "scratch")
    keyboard.press("Control+b")
    keyboard.type("d")
    expect(page.get_by_role("alert")).to_contain_text("detached from main")
    expect(page.locator("#notice")).not_to_contain_text("may not have arrived")


def test_text_stays_on_the_grid_and_is_never_markup(web, api, visit):
    program = Puppet(web.mux).start()
    samples = [
        "123456",
        "日本語",
        "👩‍🔬🇯🇵ab",
        "e\u0301⣿→✓─│",
        "\x1b[1;3;41mab日本\x1b[0m",
        "مرحبا!",
    ]
    program.print("".join(f"{each}|\r\n" for each in samples))
    markup = "<img src=x onerror=alert(1)>"
    links = (
        f"\x1b]8;;{to}\alink\x1b]8;;\a " for to in ("javascript:alert(1)", "https://a.example/")
    )
    program.print(f"\x1b]2;{markup}\a{markup} {''.join(links)}\r\n")
    program.print(pictures.as_kitty(pictures.plain(80, 64, "red")))
    page = terminal(visit, web.new_link(), markup)
    assert [row.split()[0] for row in screen_of(page)[1:3]] == ["日本語|", "👩‍🔬🇯🇵ab|"]
    assert [round(column, 1) for column in page.evaluate(COLUMNS_OF_BARS)] == [6] * len(samples)
    assert page.title() == f"{markup} · muxd"
    assert [each.get_attribute("href") for each in page.locator(".rows a").all()] == [
        "https://a.example/"
    ]

    page.context.route("https://a.example/", lambda route: route.fulfill(body="elsewhere"))
    with page.context.expect_page() as opened:
        page.locator(".rows a").click()
    assert opened.value.evaluate("[window.opener, document.referrer]") == [None, ""]
    opened.value.close()

    def is_red(x, y):
        left, top = point(page, x, y)
        shot = page.screenshot(clip={"x": left, "y": top, "width": 1, "height": 1})
        return Image.open(io.BytesIO(shot)).getpixel((0, 0))[:3] == pictures.COLORS["red"]

    wait_for(lambda: is_red(8, 8), "the image")
    api.call("float", target="main", size="20x10", at=[5, 5], argv=[b"cat"])
    wait_for(lambda: is_red(2, 8) and not is_red(8, 8), "the floating pane to cover part of it")


def test_it_heals_in_place_and_each_key_arrives_once(mux, visit):
    program = Puppet(mux).start()
    program.print("ready")
    web, typed = Web(mux), ""
    mux.crashes_expected = True

    def type(text):
        nonlocal typed
        page.keyboard.type(text)
        typed += text

    with Network(web.port) as network:
        page = terminal(visit, web.link.replace(f":{web.port}", f":{network.port}"), "ready")
        page.evaluate("window.wasNotReloaded = true")
        network.lose_answers()
        type("unacknowledged ")
        program.expect(typed.encode())
        with network.cut(far_notices=False):
            type("during a cut ")
        program.expect(typed.encode())

        upgrade = mux.spawn(["muxctl", "upgrade"])
        while upgrade.poll() is None:
            type(f"{len(typed)} ")
        os.kill(mux.json("status")["pid"], signal.SIGKILL)
        type("after a crash ")
        program.expect(typed.encode())
        web.stop()
        type("with no web ")
        Web(mux, "--listen", f"127.0.0.1:{web.port}")
        program.expect(typed.encode())

        device = page.context.new_cdp_session(page)
        device.send("Page.setWebLifecycleState", {"state": "frozen"})
        with network.cut():
            program.print("\r\n".join(map(str, range(100_000))) + " while asleep")
            mux.expect("main", "while asleep")
        device.send("Page.setWebLifecycleState", {"state": "active"})
        expect_row(page, "while asleep")
        type("awake")
        program.expect(typed.encode())
        assert page.evaluate("window.wasNotReloaded") and len(mux.json("clients")) == 1


def test_leaving_on_a_link_that_has_died_unnoticed_tells_of_the_keys(web, api, visit):
    Puppet(web.mux).start().print("ready")
    with Network(web.port) as network:
        page = terminal(visit, web.new_link().replace(f":{web.port}", f":{network.port}"), "ready")
        with network.stalled():
            page.keyboard.type("unsent")
            page.get_by_role("link", name="All panes").click()
            expect(page.locator("#notice")).to_contain_text("may not have arrived")


def test_a_guest_sees_the_whole_window_until_the_link_ends(web, api, visit):
    program = Puppet(web.mux).start(size="200x60")
    program.print("\x1b[60;194Hcorner")
    page = visit(web.share("main"), DESKTOP, color_scheme="dark")
    expect_row(page, "corner")
    assert "guest=" not in page.url and page.locator("textarea").count() == 0
    expect(page.locator(".rows > div").last).to_be_in_viewport(ratio=1)
    api.unshare()
    expect(page.get_by_role("heading")).to_contain_text("This link has expired")
    assert "corner" not in page.content()
