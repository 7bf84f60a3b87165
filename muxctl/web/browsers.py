"""Names a browser for its owner's lists, in words of our own and never the visitor's."""

import ipaddress

from starlette.requests import HTTPConnection

# By a word of the User-Agent header. Each also has the words of those after it, so order matters.
_BROWSERS = {
    "Edg": "Edge",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "Chrome": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "CrOS": "ChromeOS",
    "Windows": "Windows",
    "Macintosh": "macOS",
    "Linux": "Linux",
}


def browser_of(connection: HTTPConnection) -> str:
    """Such as "Safari on iPhone at 100.64.0.7". A proxy's address would tell nothing."""
    agent = connection.headers.get("user-agent", "")
    browser = next((name for word, name in _BROWSERS.items() if word in agent), "a browser")
    system = next((f" on {name}" for word, name in _SYSTEMS.items() if word in agent), "")
    address = address_of(connection)
    return (
        browser + system + ("" if ipaddress.ip_address(address).is_loopback else f" at {address}")
    )


def address_of(connection: HTTPConnection) -> str:
    assert connection.client
    return connection.client.host
