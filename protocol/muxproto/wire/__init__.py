"""The wire protocol. See docs/contributing/protocol.md.

messages.py, records.py, framing.py and errors.py define it. conversation.py is a client's side.
address.py checks the socket's path, and rescue.py reaches a keeper that has no server.
"""
