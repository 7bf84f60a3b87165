"""The names that `events` prints and that hooks are set on."""

EVENT_NAMES = (
    *("session_created", "session_renamed", "session_closed"),
    *("window_created", "window_renamed", "window_moved", "window_closed"),
    *("pane_created", "pane_moved", "pane_focused", "pane_exited", "pane_respawned", "pane_closed"),
    *("client_attached", "client_detached", "client_switched", "away"),
    *("title", "bell", "activity", "silence", "resize", "notification", "program_state"),
    *("command_started", "command_ended"),
    *("recording_started", "recording_stopped"),
)
