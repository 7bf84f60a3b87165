"""Every link in the manual, and every mention of a page in the source, leads somewhere."""

import re
from collections import Counter

from harness import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
SOURCE_FOLDERS = ["muxd", "muxctl", "protocol", "tests", "docs/systemd"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them: a heading that repeats gets -1, -2 and so on."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.M):
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def links(page):
    """The file and the anchor of each relative link."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def resolves(file, anchor):
    return file.exists() and (not anchor or anchor in anchors(file))


def test_every_link_resolves():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not resolves(file, anchor)
    ]
    assert not broken, "\n".join(broken)


def test_every_page_that_the_source_names_exists():
    sources = [
        file
        for folder in SOURCE_FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".js", ".html", ".service")
    ]
    broken = [
        f"{source}: {path}#{anchor}"
        for source in sources
        for path, anchor in re.findall(r"(docs/[\w/-]+\.md)#?([\w-]*)", source.read_text("utf-8"))
        if not resolves(ROOT / path, anchor)
    ]
    assert not broken, "\n".join(broken)


def test_every_page_and_picture_is_linked():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert {*PAGES[1:], *(ROOT / "docs").glob("*.png")} <= linked
