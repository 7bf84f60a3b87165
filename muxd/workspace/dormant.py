"""The sessions from before a reboot that nobody has restored yet, by name."""

from collections.abc import Container
from dataclasses import replace

from muxd.workspace.plan import SessionPlan

SET_ASIDE = OLD, OLDER = ("~old", "~older")


def set_aside(dormant: dict[str, SessionPlan], name: str, running: Container[str]) -> None:
    """A new session has taken the name, so `attach` must no longer lead to the saved one.

    A script may do that after every boot. So of those set aside before, the largest stays.
    """
    earlier = [dormant.pop(name + ending) for ending in SET_ASIDE if name + ending in dormant]
    kept = [dormant.pop(name), *sorted(earlier, key=lambda plan: -len(plan.panes))]
    for ending, plan in zip(SET_ASIDE, kept, strict=False):
        new = name + ending
        while new in running or new in dormant:
            new += ending
        dormant[new] = replace(plan, name=new)
