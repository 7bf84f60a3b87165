"""`muxctl web`: serves the page, and is an ordinary client for each browser. See docs/browser.md.

site.py works out where to listen and which names to answer to, and serving.py accepts connections.
gate.py checks each request's origin, app.py its credential, and rates.py its pace. logins.py keeps
the owner's logins on the disk, and browsers.py names a browser.
bridge.py carries a WebSocket's messages to the server and back, over one of links.py.

The page itself is in static/, and starts at main.js.
"""
