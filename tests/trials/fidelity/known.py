"""Screens that may differ: why, and in which ways of looking. docs/terminal.md links here."""

PAINTED = ("composed", "direct, reattached", "composed, reattached")
EVERY_WAY = ("direct", *PAINTED)

_REASONS = [
    ("vttest-1", "1.3 1.4", PAINTED, "tmux wraps wrongly at the last column"),
    ("vttest-2", "2.2", PAINTED, "tmux's capture gives tabs without their widths"),
    ("vttest-2", "2.11", PAINTED, "tmux homes outside the margins in origin mode"),
    ("vttest-3", "3.1", PAINTED, "tmux lacks the British character set"),
    ("vttest-6", "3.1", EVERY_WAY, "tmux reports the cursor without origin mode"),
    ("vttest-6", "4.1 5.1", EVERY_WAY, "muxd answers with its own identity"),
    ("vttest-11.1.2", "4.1 4.3", PAINTED, "tmux lacks protected areas"),
    ("vttest-11.5", "4.1 5.1 9.1", PAINTED, "tmux lacks CHT, HPR and VPR"),
    ("vttest-11.7", "2.1", PAINTED, "REP after REP is undefined"),
    ("vttest-11.8.7", "3.3 4.3 5.3", EVERY_WAY, "tmux fails vttest's check of the saved cursor"),
]
KNOWN = {
    f"{tour}/{screen}": (reason, ways)
    for tour, screens, ways, reason in _REASONS
    for screen in screens.split()
}
