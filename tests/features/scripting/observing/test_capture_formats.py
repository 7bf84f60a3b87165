"""`capture`: its four formats, ranges of rows, and joined lines."""

import json
from html.parser import HTMLParser

import pytest
from harness import Emulator
from harness.waiting import TIMEOUT


@pytest.fixture
def show(pane, puppet):
    def show(text):
        mark = pane.send("")
        puppet.print(f"{text}¶\b\x1b[K")
        pane.wait("¶", after=mark, timeout=TIMEOUT)

    return show


class Page(HTMLParser):
    """`tags` with their attributes, and the text of the `title` and of the `body`."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.title, self.body = [], "", ""
        self.feed(source)
        self.close()
        self.body = self.body.strip("\n")

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.tags and self.tags[-1][0] == "title":
            self.title += data.strip("\n")
        else:
            self.body += data


def link(address, text):
    return f"\x1b]8;;{address}\x1b\\{text}\x1b]8;;\x1b\\"


def rows_in_every_format(pane, **options):
    emulator = Emulator(200, 50)
    emulator.feed(pane.capture("ansi", **options).replace("\n", "\r\n").encode())
    text = pane.capture(**options).splitlines()
    assert [row["text"] for row in json.loads(pane.capture("json", **options))["rows"]] == text
    assert emulator.rows == text + [""] * (50 - len(text))
    assert Page(pane.capture("html", **options)).body == "\n".join(text).strip("\n")
    return text


def test_json_has_rows_runs_cursor_size_and_title(mux, pane, show):
    show(
        '\x1b]2;a "title" é\aplain \x1b[1;31mred\x1b[m\x1b[3;48;2;1;2;3m日本\x1b[m\r\n'
        f"\x1b[4:3;38;5;200mcurly\x1b[m{link('https://a.test/', 'link')}\x1b[?25l\x1b[4;8H"
    )
    screen = json.loads(mux.capture("main", "--format", "json"))
    assert screen == pane.screen()
    assert screen["size"] == {"cols": 40, "rows": 6}
    assert screen["cursor"] == {"x": 7, "y": 3, "visible": False}
    assert (screen["title"], screen["alternate"]) == ('a "title" é', False)
    assert [row["text"] for row in screen["rows"]] == ["plain red日本", "curlylink", "", "", "", ""]
    assert screen["rows"][0]["runs"] == [
        {"text": "plain "},
        {"text": "red", "fg": 1, "bold": True},
        {"text": "日本", "bg": "#010203", "italic": True},
    ]
    assert screen["rows"][1]["runs"] == [
        {"text": "curly", "fg": 200, "underline": "curly"},
        {"text": "link", "link": "https://a.test/"},
    ]


def test_ranges_count_from_the_top_of_the_screen(mux, pane, show):
    show("\r\n".join(f"\x1b[32m{number}\x1b[m" for number in range(-10, 6)))
    for options, expected in [
        ({}, range(6)),
        ({"history": True}, range(-10, 6)),
        ({"history": True, "end": -1}, range(-10, 0)),
        ({"start": 2, "end": 3}, range(2, 4)),
        ({"start": -2, "end": 0}, range(-2, 1)),
        ({"start": -4, "end": -4}, [-4]),
        ({"start": -999, "end": 999}, range(-10, 6)),
        ({"start": -999, "end": -500}, []),
        ({"start": 6}, []),
    ]:
        assert rows_in_every_format(pane, **options) == list(map(str, expected)), options
    assert mux.capture("main", "--start", "-1", "--end", "0") == "-1\n0\n"


def test_wrapped_lines_are_joined_on_request(pane, show):
    lines = ["a" * 39 + "  spaces at the edge", "b" * 40, "c" * 39 + "日本", "d" * 130, "end"]
    show("\r\n".join(f"\x1b[3{index}m{line}\x1b[m" for index, line in enumerate(lines)))
    assert rows_in_every_format(pane, history=True, join=True) == lines
    assert pane.capture().splitlines() == ["日本", *["d" * 40] * 3, "d" * 10, "end"]
    assert [row["wrapped"] for row in pane.screen()["rows"]] == [False, *[True] * 3, False, False]
    assert rows_in_every_format(pane, start=1, end=2, join=True) == ["d" * 80]
    pane.resize((25, 6))
    assert rows_in_every_format(pane, history=True, join=True) == lines


def test_joining_holds_through_a_long_history(pane, show):
    lines = [f"{number:0100}" for number in range(1500)]
    show("\r\n".join(lines))
    assert pane.capture(history=True, join=True).splitlines() == lines
    rows = json.loads(pane.capture("json", history=True, join=True))["rows"]
    assert [row["text"] for row in rows] == lines


def test_html_keeps_styles(pane, show):
    show("\x1b[1;38;2;1;2;3mbold\x1b[m \x1b[7minverse\x1b[m \x1b[4;9mlines\x1b[m")
    tags = Page(pane.capture("html")).tags
    bold, inverse, lines = (attrs["style"] for tag, attrs in tags if tag == "span")
    assert "color:#010203" in bold and "font-weight:bold" in bold
    assert "color:#000000" in inverse and "background:" in inverse
    assert "underline" in lines and "line-through" in lines


def test_html_escapes_text_title_and_links(pane, show):
    title, text = "</title><script>t()</script>", "</pre><img src=x> &amp; \"' <!--"
    address = "https://a.test/?a=1&copy=2\"onclick='x'><script>"
    unsafe = ["javascript:x()", " JavaScript:x()", "data:text/html,<b>", "vbscript:x", "//a.test"]
    links = link(address, "<b>") + "".join(link(each, "u") for each in unsafe)
    show(f"\x1b]2;{title}\a{text}\r\n\x1b[31m{text}\x1b[m\r\n{links}")
    page = Page(pane.capture("html"))
    assert (page.title, page.body) == (title, f"{text}\n{text}\n<b>uuuuu")
    assert [tag for tag, _ in page.tags] == ["meta", "title", "pre", "span", "a"]
    assert page.tags[-1] == ("a", {"href": address})


def test_bytes_that_are_not_utf8_spoil_no_format(pane, puppet, show):
    puppet.print(b"\x1b]2;t\xff\a\x1b]8;;http://a.test/\xff\x1b\\a\xffb\x1b]8;;\x1b\\")
    show("")
    assert rows_in_every_format(pane)[0] == "a\ufffdb"


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["idle", "--format", "pdf"], "pdf"),
        (["idle", "--start", "top"], "top"),
        (["idle", "--start", "9" * 30], "9" * 30),
        (["%999"], "%999"),
    ],
)
def test_bad_input_is_named_in_one_line(mux, words, named):
    done = mux.run("capture", *words, check=False)
    assert done.returncode in (1, 2) and not done.stdout
    assert named in done.stderr and done.stderr.count("\n") == 1
