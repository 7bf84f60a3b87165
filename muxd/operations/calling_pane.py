"""The id of the pane whose program sent the request that this task serves, if any did."""

from contextvars import ContextVar

calling_pane = ContextVar("calling pane", default="")
