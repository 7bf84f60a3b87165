"""A handler for each command in muxproto's table. muxd/server/wiring.py lists them.

A handler that needs only the model is a function. One that needs a service is a method of a class,
which is given that service.
"""
