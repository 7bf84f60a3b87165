"""The page in Chromium as a touch phone: what needs you, and answering it."""

from harness import PROMPT, Puppet, wait_for, wait_until_equal
from harness.browser import PHONE, expect_row
from harness.network import Network
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


def open_pane(page, web, api, target="main"):
    page.wait_for_selector(".cards li")
    page.goto(api.pane(target).format("#{pane_url}").replace(web.url, page.url))
    return page.get_by_label("Text to send")


def test_the_first_page_is_what_needs_you(web, api, visit):
    calm, asking = api.new("calm", ["cat"]).pane, api.new("zeta", ["cat"]).pane
    web.mux.new("shell")
    page = visit(web.new_link(), PHONE)
    cards = page.locator(".cards > li")
    expect(cards).to_contain_text(["calm", "shell", "zeta"])
    assert "#" not in page.url and page.evaluate("document.cookie") == ""

    web.mux.expect("shell", PROMPT)
    api.pane("shell").run("echo " + "long" * 60 + "; false")
    asking.send(MARKUP)
    api.call("state", state="error", text="it broke", target=calm.id)
    api.call("state", state="blocked", text=f"Deploy {MARKUP}?", target=asking.id)
    expect(cards.nth(0)).to_contain_text(f"Deploy {MARKUP}?{MARKUP}")
    expect(cards.filter(has_text="shell:0.0")).to_contain_text("failed 1")
    expect(page.locator("#announcement")).not_to_be_empty()
    assert api.summary()["panes"][0]["lines"] == api.lines(asking.id)["lines"][0][0][:1] == [MARKUP]
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.querySelector('.scrolls').scrollWidth") == 360

    cards.filter(has_text="it broke").tap()
    tap(page, "Mark as seen")
    wait_until_equal(lambda: calm.format("#{program_state}"), "idle")
    page.go_back()
    tap(page, "Log out")
    expect(page.get_by_role("heading", level=1)).to_have_text("This browser is not logged in.")


def test_a_pane_is_wrapped_with_its_history_and_keeps_its_size(web, api, visit):
    program = Puppet(web.mux).start(size="200x50")
    words = " ".join(f"word{number}" for number in range(60))
    program.print("".join(f"line {number}\r\n" for number in range(700)) + f"{words}\r\n")
    page = visit(web.new_link(), PHONE)
    box, lines = open_pane(page, web, api), page.get_by_role("log").locator("> div")
    expect(lines.last).to_have_text(words)
    expect(lines.last).to_be_in_viewport()
    assert page.evaluate("document.querySelector('.text').scrollWidth") == 360

    count = lines.count()
    page.evaluate("document.querySelector('.text').scrollTop = 0")
    wait_for(lambda: lines.count() > count, "earlier lines")
    tap(page, "Load all")
    expect(lines.first).to_have_text("line 0")
    page.evaluate("document.querySelector('.text').scrollTop = 0")
    api.session("main").resize((70, 20))
    program.print("\x1b]8;;javascript:alert(1)\abad\x1b]8;;\a https://example.com/a?b.\r\n")
    expected = [*(f"line {number}" for number in range(700)), words, "bad https://example.com/a?b."]
    wait_until_equal(lines.all_text_contents, expected)
    assert [each.get_attribute("href") for each in lines.locator("a").all()] == [
        "https://example.com/a?b"
    ]
    expect(lines.first).to_be_in_viewport()

    program.print("\x1b[?1h\x1b[?2004hmodes")
    expect(lines.last).to_have_text("modes")
    box.fill("héllo")
    tap(page, "Send")
    for name in ("Esc", "Up", "Ctrl"):
        tap(page, name)
    page.keyboard.insert_text("r")
    box.fill("x")
    tap(page, "Tab")
    program.expect("\x1b[200~héllo\x1b[201~\r\x1b\x1bOA\x12x\t".encode())
    assert api.clients() == () and api.pane("main").format("#{pane_width}") == "70"


def test_an_answer_to_a_question_that_has_changed_is_held_back(web, api, visit):
    program = Puppet(web.mux).start()
    api.call("state", state="blocked", text="Run the tests?", target="main")
    page = visit(web.new_link(), PHONE)
    box = open_pane(page, web, api)
    box.fill("yes")
    api.call("state", state="blocked", text="Drop the database?", target="main")
    expect(page.locator(".status")).to_contain_text("Drop the database?")
    tap(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("the question has changed")
    expect(box).to_have_value("yes")
    assert program.received == b""
    tap(page, "Send anyway")
    program.expect(b"yes\r")
    expect(box).to_have_value("")

    api.call("state", state="blocked", text="Which one?", target="main")
    expect(page.locator(".status")).to_contain_text("Which one?")
    box.fill("the first")
    tap(page, "Control C")
    program.expect(b"yes\r\x03")
    page.go_back()
    page.go_forward()
    expect(box).to_have_value("the first")


def test_keys_in_a_row_and_plain_prompts_are_guarded_too(web, api, visit):
    program = Puppet(web.mux).start()
    program.print("Keep backups? ")
    page = visit(web.new_link(), PHONE)
    box, log = open_pane(page, web, api), page.get_by_role("log")
    expect(log).to_contain_text("Keep backups?")
    box.fill("y")
    program.print("\r\nDelete all? ")
    expect(log).to_contain_text("Delete all?")
    tap(page, "Send")
    tap(page, "Don’t send")
    box.fill("")
    # Time stands still for the page, so that the Enter follows the arrow on any machine.
    page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
    tap(page, "Down")
    program.expect(b"\x1b[B")
    api.call("state", state="blocked", text="Really all?", target="main")
    tap(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("the question has changed")
    assert program.received == b"\x1b[B"


def test_a_password_is_typed_unseen(web, api, visit):
    script = 'stty -echo; printf "Password: "; read word; echo "${#word} letters"'
    script = f"{script}; {script}; stty echo; cat"
    api.new("main", ["sh", "-c", script])
    page = visit(web.new_link(), PHONE)
    open_pane(page, web, api)
    box = page.get_by_label("Password to send")
    box.fill("hunter2")
    assert box.get_attribute("type") == "password"
    box.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("7 letters")
    expect(page.locator(".status")).to_contain_text("password")
    box.fill("unfinished")
    api.pane("main").send("typed at the desk", enter=True)
    expect(page.get_by_role("alert")).to_contain_text("dropped")
    assert box.input_value() == page.get_by_label("Text to send").input_value() == ""


def test_an_answer_arrives_once_across_a_cut_and_never_at_a_later_question(web, api, visit):
    program = Puppet(web.mux).start()
    with Network(web.port) as network:
        page = visit(web.new_link().replace(f":{web.port}", f":{network.port}"), PHONE)
        box = open_pane(page, web, api)
        box.fill("once")
        network.lose_answers()
        tap(page, "Send")
        program.expect(b"once\r")
        with network.cut():
            expect(page.locator("#link")).to_have_text("Reconnecting…")
        expect(page.locator(".waiting")).to_be_empty()
        with network.cut():
            box.fill("late")
            tap(page, "Send")
            api.call("state", state="blocked", text="Delete everything?", target="main")
        expect(page.get_by_role("alert")).to_contain_text("the question has changed")
        expect(box).to_have_value("late")
    assert program.received == b"once\r"


def test_a_phones_keyboard_types_each_letter_once_in_the_terminal(web, api, visit):
    """Android's keyboards compose every word, report no keys, and replace what they correct."""
    program = Puppet(web.mux).start()
    program.print("ready")
    page = visit(web.new_link(), PHONE)
    page.get_by_role("link", name="Terminal of main").tap()
    expect_row(page, "ready")
    device = page.context.new_cdp_session(page)

    def compose(text, **replaced):
        unnamed = {"key": "Unidentified", "windowsVirtualKeyCode": 229}
        device.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **unnamed})
        end = {"selectionStart": len(text), "selectionEnd": len(text)}
        device.send("Input.imeSetComposition", {"text": text, **end, **replaced})

    for text in ("t", "te", "teh"):
        compose(text)
    expect(page.locator(".unfinished")).to_have_text("teh")
    device.send("Input.insertText", {"text": "teh"})
    program.expect(b"teh")
    compose("the", replacementStart=0, replacementEnd=3)
    device.send("Input.insertText", {"text": "the "})
    compose("にほん")
    device.send("Input.insertText", {"text": "日本"})
    compose("ls")
    tap(page, "Tab")
    tap(page, "Ctrl")
    compose("d")
    program.expect("teh\x7f\x7fhe 日本ls\t\x04".encode())
