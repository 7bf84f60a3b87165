"""Real shells that read start-up files of a test's own, and lines typed at them one by one."""

from harness.mux import PROMPT
from harness.waiting import TIMEOUT, wait_for

RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
_PROMPTS = {
    "bash": f"PS1='{PROMPT} '",
    "zsh": f"PS1='{PROMPT} '",
    "fish": f"set fish_greeting; function fish_prompt; printf '{PROMPT} '; end",
}


def write_rc(mux, kind, text=""):
    path = mux.home / RC_FILES[kind]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{_PROMPTS[kind]}\n{text}\n")
    # Without this folder, fish starts a program in the background to fill it.
    (mux.home / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)


def start_shell(mux, client, kind, rc="", name=None, words=(), **options):
    """Its pane, once that shows a prompt."""
    if kind in RC_FILES:
        write_rc(mux, kind, rc)
    pane = client.new(name, [kind, *words], **options).pane
    pane.wait(f"{PROMPT} ", timeout=TIMEOUT)
    return pane


def typed(pane, line, **how):
    """Types a line, and returns its row of the log once it has ended and the prompt is back."""
    known = max((row["id"] for row in pane.log()), default=0)
    pane.ask(line, rf"{PROMPT} \Z", timeout=TIMEOUT, **how)

    def ended():
        return [row for row in pane.log() if row["id"] > known and row["seconds"] is not None]

    return wait_for(ended, f"{line!r} to end")[-1]


def started(pane, line):
    """Types a line, and returns its row of the log once it runs."""
    pane.send(line, enter=True)
    return wait_for(lambda: [row for row in pane.log() if row["seconds"] is None], line)[-1]
