"""Times the web page in headless Chromium, beside zellij's and ttyd's if they are installed."""

import random
import shutil
import socket
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from run import print_cells

sys.path.insert(1, str(Path(__file__).parents[1]))

from harness import PROMPT, Mux, wait_for
from harness.browser import DESKTOP, PHONE, Web, chromium

KEYS = 60
# A sequence that Ctrl-C has cut short can swallow the prompt's first letter, which is left out.
PROMPT_END = "ready"
FLOODS = 7
FLOOD_SECONDS = 1.5
# Every row is new in every frame, and has several colours.
COLORED = (
    "awk 'BEGIN { for (;;) { for (i = 0; i < 12; i++) "
    'printf "\\033[3%dm%d ", i % 7 + 1, rand() * 1e9; print "\\033[m" } }\''
)
# `painted` gives the time from the next key to the end of the first frame that shows a text.
# A frame's callbacks run before it is painted, and a message that they post arrives after that.
PROBES = """() => {
  const afterThisFrame = (then) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = then;
    channel.port2.postMessage(0);
  };
  const rows = document.querySelector(".rows");
  window.screenText = () => {
    if (rows) return rows.textContent;
    const lines = term.buffer.active;
    const row = (_, y) => lines.getLine(lines.baseY + y).translateToString();
    return Array.from({ length: term.rows }, row).join("");
  };
  let wanted, done, pressedAt;
  const finish = () => done(performance.now() - pressedAt);
  const isThere = () => wanted && screenText().includes(wanted) && !(wanted = "");
  if (rows) {
    const changed = () => isThere() && requestAnimationFrame(() => afterThisFrame(finish));
    new MutationObserver(changed).observe(rows, { subtree: true, childList: true });
  } else {
    term.onRender(() => isThere() && afterThisFrame(finish));
  }
  addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
  window.expect = (text) => {
    wanted = text;
    window.painted = new Promise((resolve) => {
      done = resolve;
      setTimeout(() => resolve(Infinity), 20000);
    });
  };
  window.longestFrame = async (milliseconds) => {
    let longest = 0;
    for (let last = performance.now(), end = last + milliseconds; last < end; ) {
      await new Promise(requestAnimationFrame);
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    }
    return longest;
  };
}"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def serve(mux, argv, port):
    mux.spawn(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listens, "the peer to listen")
    return f"http://127.0.0.1:{port}/"


def open_muxd(mux, page):
    mux.new("main")
    page.goto(Web(mux).link)
    page.get_by_role("link", name="Terminal of main").click()
    page.wait_for_selector(".rows > div")


def open_ttyd(mux, page):
    port, tmux = free_port(), ["tmux", "-S", mux.directory / "tmux", "new"]
    page.goto(serve(mux, ["ttyd", "-W", "-i", "127.0.0.1", "-p", port, *tmux], port))
    page.wait_for_function("window.term")


def open_zellij(mux, page):
    config = mux.home / ".config/zellij/config.kdl"
    config.parent.mkdir(parents=True)
    config.write_text("show_startup_tips false\nshow_release_notes false\n")
    made = subprocess.check_output(["zellij", "web", "--create-token"], env=mux.environment())
    port = free_port()
    page.goto(serve(mux, ["zellij", "web", "--port", port], port) + "main")
    page.locator("input[type=password]").fill(made.split()[-1].decode())
    page.keyboard.press("Enter")
    page.wait_for_function("window.term")


def count_bytes(page):
    """Of every HTTP answer, with its headers, as it was on the wire."""
    sizes, device = [], page.context.new_cdp_session(page)
    device.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    device.send("Network.enable")
    return sizes


def until_painted(page, key, text):
    page.evaluate("text => expect(text)", text)
    page.keyboard.press(key)
    return page.evaluate("painted")


def measure(browser, open_page):
    chance = random.Random(1)
    with Mux() as mux, browser.new_context(**DESKTOP) as context:
        sizes = count_bytes(page := context.new_page())
        open_page(mux, page)
        page.evaluate(PROBES)
        shown = partial(page.evaluate, "screenText()")
        wait_for(lambda: PROMPT in shown(), "the prompt")
        typed, echoes = ":", []
        page.keyboard.type(typed)
        for _ in range(KEYS):
            time.sleep(chance.uniform(0.08, 0.16))  # so that keys fall anywhere in a frame
            typed += chance.choice("abcdefghij")
            echoes.append(until_painted(page, typed[-1], typed))
        page.keyboard.type(f"; PS1='x{PROMPT_END} '\n")
        figures = [sum(sizes) / 1000, statistics.median(echoes), sorted(echoes)[-KEYS // 20]]
        for flood in ("yes", COLORED):
            gaps, stops = [], []
            for _ in range(FLOODS):
                page.keyboard.type(f"{flood}\n")
                wait_for(lambda: PROMPT_END not in shown(), lambda: f"a flood in {shown()}")
                gaps.append(page.evaluate("time => longestFrame(time)", FLOOD_SECONDS * 1000))
                stops.append(until_painted(page, "Control+c", PROMPT_END))
            figures += [statistics.median(gaps), statistics.median(stops), max(stops)]
    return figures


def on_a_phone(browser):
    """From a tap on Send to the program's answer in the text, in milliseconds."""
    with Mux() as mux, browser.new_context(**PHONE) as context:
        mux.new("main", "cat")
        (page := context.new_page()).goto(Web(mux).link)
        page.get_by_role("link", name="main:0.0").tap()
        times = []
        for number in range(20):
            page.get_by_label("Text to send").fill(text := f"answer {number}.")
            time.sleep(0.2)
            times.append(page.evaluate(ANSWERED, text))
    return statistics.median(times)


ANSWERED = """async (text) => {
  const started = performance.now();
  document.querySelector("button.main").click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(".text").textContent.includes(text));
  return performance.now() - started;
}"""
ROWS = [
    "first load, up to the terminal, kB",
    "key to its paint, median, ms",
    "the same, 95th percentile",
    *(
        f"{flood}: {what}"
        for flood in ("`yes`", "coloured text")
        for what in (
            "longest frame, median, ms",
            "Ctrl-C to the prompt, median, ms",
            "the same, worst",
        )
    ),
]


def main():
    peers = {"zellij": open_zellij, "ttyd": open_ttyd}
    pages = {"muxd": open_muxd} | {name: each for name, each in peers.items() if shutil.which(name)}
    with chromium() as browser:
        columns = [measure(browser, each) for each in pages.values()]
        print_cells(["", *pages, "ratio to the best peer"])
        print_cells(["---"] * (len(pages) + 2))
        for name, (ours, *theirs) in zip(ROWS, zip(*columns, strict=True), strict=True):
            ratio = f"{ours / min(theirs):.2f}" if theirs else ""
            print_cells([name, *(f"{each:.0f}" for each in (ours, *theirs)), ratio])
        print(f"\nOn a phone, an answer shows {on_a_phone(browser):.0f} ms after the tap.")


if __name__ == "__main__":
    main()
