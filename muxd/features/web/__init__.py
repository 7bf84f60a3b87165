"""What the web page needs of the server, and its guests. docs/browser.md is the guide.

shares.py keeps the guests' links, and address.py knows where the page is. summary.py has what the
first page shows, and lines.py a pane's text. changes.py makes a request for either wait for news.
commands.py has the handlers.
"""

from muxd.features.web.address import PageAddress
from muxd.features.web.shares import Shares

SERVICES = [PageAddress, Shares]
