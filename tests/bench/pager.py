"""Runs in the pane: `pager.py PAGES`. Each key writes the next page. A NUL parts the pages."""

import itertools
import os
import sys
import tty

with open(sys.argv[1], "rb") as file:
    pages = file.read().split(b"\0")
tty.setraw(0)
os.write(1, b"\x1b[?1049hREADY")
for page in itertools.cycle(pages):
    os.read(0, 1)
    os.write(1, page)
