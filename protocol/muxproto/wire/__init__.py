"""Messages, their framing and errors, and the address of the socket. See docs/protocol.md."""
