"""The states of a display, and the one table that says how it moves between them."""

from enum import Enum, auto


class State(Enum):
    """What a display is doing for its client's terminal."""

    REPAINTING = auto()  # painting one pane's history and screen, so that it can go direct
    DIRECT = auto()  # sending that pane's own bytes, unchanged
    SKIPPING = auto()  # too slow for those, so sending frames of that pane until the flood ends
    MIRRORING = auto()  # sending frames of that pane, since it has images
    COMPOSED = auto()  # sending frames of panes, borders, the status line and dialogs
    STOPPED = auto()  # sending nothing, since the user's shell has the terminal


class Cause(Enum):
    """What can happen to a display."""

    ONE_PANE_FITS = auto()  # one pane of the terminal's size is all that there is to show
    MORE_TO_SHOW = auto()  # that is not so
    IN_STEP = auto()  # the terminal shows the pane exactly as it was at a known place in its ring
    OUT_OF_STEP = auto()  # the terminal was resized or drawn over, or the pane is another one
    IMAGE_SHOWN = auto()
    FELL_BEHIND = auto()
    FLOOD_ENDED = auto()
    STOP = auto()
    CONTINUE = auto()


_ALWAYS = {Cause.STOP: State.STOPPED, Cause.CONTINUE: State.REPAINTING}
_TRANSITIONS: dict[State, dict[Cause, State]] = {
    State.REPAINTING: {
        Cause.IN_STEP: State.DIRECT,
        Cause.MORE_TO_SHOW: State.COMPOSED,
    },
    State.DIRECT: {
        Cause.OUT_OF_STEP: State.REPAINTING,
        Cause.FELL_BEHIND: State.SKIPPING,
        Cause.IMAGE_SHOWN: State.MIRRORING,
        Cause.MORE_TO_SHOW: State.COMPOSED,
    },
    State.MIRRORING: {
        Cause.OUT_OF_STEP: State.REPAINTING,
        Cause.MORE_TO_SHOW: State.COMPOSED,
    },
    State.SKIPPING: {
        Cause.FLOOD_ENDED: State.REPAINTING,
        Cause.MORE_TO_SHOW: State.COMPOSED,
    },
    State.COMPOSED: {
        Cause.ONE_PANE_FITS: State.REPAINTING,
    },
    State.STOPPED: {},
}


def following(state: State, cause: Cause) -> State:
    """The next state. A cause that the table does not list for a state leaves it as it is."""
    return (_TRANSITIONS[state] | _ALWAYS).get(cause, state)
