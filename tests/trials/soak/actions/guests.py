"""Two guests of one session: one who watches, and one who types."""

from base64 import b64encode
from contextlib import contextmanager

from harness.browser import Socket, expect_row, secret_in
from playwright.sync_api import expect

from actions.browser import TypedPage

# Longer than any soak.
_LINK_SECONDS = 7 * 24 * 3600


class Guests:
    """Each has a page open at all times, on a link that lasts until it is revoked."""

    def __init__(self, soak, browser):
        self._soak, self._browser = soak, browser
        self.typing = TypedPage(soak, "guest", *soak.recorders("shared"))
        self._invite()

    def guests_type(self):
        """A watcher's page sends no keys, so they go over a socket, as a changed page's would."""
        with self._attached(self._watching_link) as watcher:
            self._send_keys(watcher)
            assert watcher.ask("summary")["type"] == "result"  # so its keys have been read
            word = self.typing.check()
            watcher.until_shown(word)
        expect_row(self._watching_page, word)
        return word

    def revoke(self):
        """Both are cut off, and keys that come after that reach nothing."""
        with self._attached(self._typing_link) as guest:
            self._soak.ctl("unshare", "shared")
            self._send_keys(guest)
            guest.until_closed()
        for link in (self._watching_link, self._typing_link):
            with Socket(self._browser.web, secret_in(link)) as late:
                assert late.status == 401, f"a revoked link got {late.status}"
        for page in (self._watching_page, self.typing.page):
            expect(page.get_by_role("heading")).to_contain_text("This link has expired")
            page.close()
        self._invite()
        return self.typing.check()

    def _invite(self):
        web, visit = self._browser.web, self._browser.visit
        self._watching_link = web.share("shared", seconds=_LINK_SECONDS)
        self._typing_link = web.share("shared", seconds=_LINK_SECONDS, write=True)
        self._watching_page, self.typing.page = visit(self._watching_link), visit(self._typing_link)
        self._watching_page.wait_for_selector(".rows > div", state="attached")
        self.typing.await_attach()

    @contextmanager
    def _attached(self, link):
        with Socket(self._browser.web, secret_in(link)) as guest:
            answer = guest.ask("attach", {"name": ":"}, caller={"cols": 80, "rows": 24})
            assert answer["type"] == "result", answer
            yield guest

    def _send_keys(self, guest):
        keys = f"forbidden {self._soak.word()}".encode()
        guest.send("input", offset=0, data=b64encode(keys).decode())
