"""Other people's configs must leave the same options, hooks and bindings as in tmux."""

from contextlib import suppress

from compat import installing, listings
from compat.sandbox import Pair, Sandbox
from harness import wait_for

# A server may start a background job, or act on its result, just after it has answered.
_GRACE = 2


def load(home, program, wanted=None):
    """The listing that a config leaves. If it is not yet `wanted`, it has a moment to become so."""
    with Sandbox(program) as sandbox:
        if home:
            sandbox.copy(home)
        # A config that lives in a repository of dotfiles often finds its scripts by this name.
        sandbox.env["DOTFILES"] = str(sandbox.home)
        sandbox.tmux("new-session", "-d", "-s", "work", "-n", "first", "cat", "-")
        listings.wait_for_jobs(sandbox)
        if wanted:
            with suppress(AssertionError):
                wait_for(lambda: listings.listing(sandbox) == wanted, timeout=_GRACE)
        return listings.listing(sandbox)


def compare(home, programs, defaults, report):
    """A `Pair` of what went wrong on each side."""
    try:
        wanted = load(home, programs.tmux)
    except AssertionError as error:
        return Pair([str(error)], ["there is nothing to compare with"])
    if home and wanted == defaults:
        report.say(f"{home.name} changes nothing in tmux, which probably rejects it")
    try:
        return Pair([], listings.differences(wanted, load(home, programs.subject, wanted)))
    except AssertionError as error:
        return Pair([], [str(error)])


def run(programs, clones, report):
    homes = sorted(path for path in clones.glob("configs/*") if path.is_dir())
    if not homes:
        raise installing.Unavailable(f"there is no config in {clones / 'configs'}")
    defaults = load(None, programs.tmux)
    report.checks("defaults as in tmux", {"no config": compare(None, programs, defaults, report)})
    failures = {home.name: compare(home, programs, defaults, report) for home in homes}
    report.checks("configs as in tmux", failures)
