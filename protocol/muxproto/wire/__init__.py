"""The wire protocol. See docs/contributing/protocol.md.

messages.py, framing.py and errors.py define it, and conversation.py is a client's side of it.
address.py checks the socket's path, and rescue.py reaches a keeper that has no server.
"""
