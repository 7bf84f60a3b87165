"""The owner's two pages in Chromium, which stay open from the start to the end."""

from harness import wait_for
from harness.browser import DESKTOP, Web, expect_row
from keys import PATIENCE
from playwright.sync_api import expect


class TypedPage:
    """A terminal view of a recorder. `check` accounts for what `type` has typed since the last."""

    def __init__(self, soak, way, pane):
        self._soak, self._way, self._pane = soak, way, pane
        self.page, self._typed = None, ""

    def type(self, text):
        self.page.keyboard.type(text)
        self._typed += text

    def check(self):
        """Returns the last word, which the page shows."""
        self.page.keyboard.press("Enter")
        self.page.keyboard.press("Control+j")
        self._typed += "\r\n"
        self.type(word := self._soak.word())
        self._soak.keys.check(self._way, {self._pane: self._typed.encode()})
        self._typed = ""
        expect_row(self.page, word)
        return word

    def await_attach(self):
        """The view takes keys from the moment at which it has drawn a frame."""
        self.page.wait_for_selector(".rows > div", state="attached")


class Browser:
    def __init__(self, soak, chromium):
        self._soak, self._chromium, self._errors = soak, chromium, []
        (self._asking,) = soak.recorders("asking")
        self.terminal = TypedPage(soak, "browser's terminal", *soak.recorders("page"))
        self.web = Web(soak.mux)
        self._first = self.visit(self.web.link)
        self._first.wait_for_selector(".cards li")
        self.terminal.page = self.visit(self.web.new_link())
        self.terminal.page.get_by_role("link", name="Terminal of page").click()
        self.terminal.await_attach()
        for page in (self._first, self.terminal.page):
            page.evaluate("window.wasNotReloaded = true")

    def visit(self, address):
        """In a profile of its own, which closes with the page."""
        page = self._chromium.new_page(**DESKTOP)
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", self._errors.append)
        page.goto(address)
        return page

    def check(self):
        assert self.web.process.poll() is None, f"muxctl web ended: {self.web.stop()}"
        for page in (self._first, self.terminal.page):
            assert page.evaluate("window.wasNotReloaded"), "a page was loaded again"
        assert not self._errors, f"a page's script failed: {self._errors}"

    def stop(self):
        said = self.web.stop()
        assert "Traceback" not in said, f"muxctl web said: {said}"

    def answer(self):
        """A pane's question shows on the first page, and is answered from there."""
        soak, page = self._soak, self._first
        question, answer = soak.word(), soak.word()
        soak.ctl("state", "blocked", question, "--target", self._asking)
        page.locator(".cards > li").filter(has_text=question).get_by_role("link").first.click()
        expect(page.locator(".status")).to_contain_text(question)
        page.get_by_label("Text to send").fill(answer)
        page.get_by_role("button", name="Send", exact=True).click()
        soak.keys.check("browser's answer", {self._asking: f"{answer}\r".encode()})
        expect(page.get_by_role("log")).to_contain_text(answer)
        wait_for(lambda: not page.locator(".waiting").text_content(), "the receipt", PATIENCE)
        page.go_back()
        return answer

    def type_in_browser(self):
        chance = self._soak.chance
        size = {"width": chance.randrange(700, 1400), "height": chance.randrange(400, 800)}
        self.terminal.page.set_viewport_size(size)
        self.terminal.type("".join(chance.choices("abcXYZ é漢<&", k=20)))
        return self.terminal.check()
