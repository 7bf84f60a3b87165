"""Upgrades, and kills of the server or of the keeper, but never of both at once."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from harness import MUXCTL, killing, wait_for
from keys import PATIENCE


class Restarts:
    """Each of `pages` is a `TypedPage`, in which keys are typed throughout a restart."""

    def __init__(self, soak, pages):
        self._soak, self._pages = soak, pages
        self._upgrade_seconds = 1.0

    def upgrade(self):
        self._under_typing(self._upgrade)
        return self._adopt(server=True)

    def kill_server(self):
        self._soak.mishaps["server"] += 1
        self._under_typing(self._kill_server)
        return self._adopt(server=True)

    def kill_keeper(self):
        """Only a program that is older than the keeper ends with an unknown status."""
        status = self._soak.chance.randrange(1, 100)
        older = self._waiting_to_exit(status)
        self._under_typing(self._kill_keeper)
        detail = self._adopt(keeper=True)
        statuses = [self._status_of(name) for name in (older, self._waiting_to_exit(status))]
        assert statuses == [None, status], f"two programs' statuses of {status} are {statuses}"
        return detail

    def kill_keeper_in_upgrade(self):
        """The upgrade may be refused for that reason, and must say truly whether it was."""
        soak = self._soak
        share = soak.chance.uniform(0, 1.1)

        def both():
            options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            upgrade = soak.mux.spawn([MUXCTL, "upgrade"], **options)
            time.sleep(share * self._upgrade_seconds)
            self._kill_keeper()
            return upgrade.communicate(timeout=PATIENCE)[1].decode(), upgrade.returncode

        said, is_refused = self._under_typing(both)
        if is_refused:
            assert "the old one carries on" in said, f"the upgrade said: {said}"
            soak.mishaps["refusal"] += 1
        detail = self._adopt(server=not is_refused, keeper=True)
        return f"{share:.0%} of the way, {said.strip() or 'upgraded'}, {detail}"

    def _upgrade(self):
        started = time.monotonic()
        self._soak.ctl("upgrade")
        self._upgrade_seconds = time.monotonic() - started

    def _kill_server(self):
        killing.kill(self._soak.server)
        killing.status(self._soak.mux)

    def _kill_keeper(self):
        soak = self._soak
        soak.mishaps["keeper"] += 1
        killing.kill(soak.keeper)
        gone = soak.keeper, None
        wait_for(lambda: soak.server_and_keeper()[1] not in gone, "a new keeper", PATIENCE)

    def _under_typing(self, restart):
        """Playwright works only in the thread that started it, so the restart gets another."""
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(restart)
            while not outcome.done():
                for page in self._pages:
                    page.type("é.")
        result = outcome.result()
        for page in self._pages:
            page.check()
        return result

    def _adopt(self, server=False, keeper=False):
        soak = self._soak
        old, new = (soak.server, soak.keeper), soak.server_and_keeper()
        replaced = [before != after for before, after in zip(old, new, strict=True)]
        assert replaced == [server, keeper], f"the server and the keeper {old} became {new}"
        soak.server, soak.keeper = new
        return f"now server {soak.server} and keeper {soak.keeper}"

    def _waiting_to_exit(self, status):
        name = self._soak.word()
        self._soak.ctl("new", name, "-d", "--", "sh", "-c", f"read line; exit {status}")
        return name

    def _status_of(self, name):
        def ended():
            rows = self._soak.mux.json("list")
            return [row for row in rows if row["name"] == name and row["state"] == "exited"]

        self._soak.ctl("keys", name, "Enter")
        (row,) = wait_for(ended, "the program to end", PATIENCE)
        self._soak.ctl("kill", name)
        return row["exit_status"]
