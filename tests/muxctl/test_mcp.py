"""`muxctl mcp`, through the SDK's own client."""

import json
import re
import sys

import pytest
import trio
from harness import debugging, wait_for, wait_until_equal
from harness.agent import connected
from harness.shells import write_rc
from harness.waiting import TIMEOUT

pytestmark = pytest.mark.any_server

READING = {"list", "capture", "wait", "output", "log", "search"}
FAILING_TEST = """
import unittest

class Sums(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(2 + 2, 5)
"""


async def test_an_agent_drives_a_repl_and_a_failing_test_run(mux):
    (mux.home / "test_sums.py").write_text(FAILING_TEST)
    async with connected(mux) as agent:
        tools = await agent.tools()
        reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert reading == READING
        assert tools.keys() - reading == {"create", "split", "kill", "run", "send", "keys", "rerun"}
        assert all("Use this" in tool.description for tool in tools.values())

        shell = (await agent("create", name="work"))["pane"]
        repl = (await agent("split", target=shell, command=f"exec {sys.executable} -q"))["pane"]
        await agent("wait", target=repl, text=">>>")
        mark = (await agent("send", target=repl, text="6 * 7", enter=True))["mark"]
        assert (await agent("wait", target=repl, text=r"^(\d+)$", after=mark))["groups"] == ["42"]
        assert "42" in (await agent("capture", target=repl))["text"].splitlines()
        assert "use 'send'" in await agent.refusal("run", target=repl, command="ls")
        assert ">>> 6 * 7" in await agent.refusal("wait", target=repl, text="never", timeout=0)
        await agent("keys", target=repl, keys=["C-d"])
        assert await agent("wait", target=repl, exit=True) == {"status": 0}

        assert "no 'cwd'" in await agent.refusal("run", target=shell, command="pwd", cwd="/")
        failed = await agent("run", target="work", command=f"{sys.executable} -m unittest")
        assert (failed["status"], "4 != 5" in failed["output"]) == (1, True)
        await agent("send", target=shell, text="muxctl state error", enter=True)
        assert (await agent("wait", target="work", state=["error"]))["pane"] == shell
        assert (await agent("list"))["panes"][0]["program_state"] == "error"

        whole = "".join(f"é{number}\n" for number in range(1, 9001))
        long = await agent("run", target=shell, command="seq -f é%g 9000")
        read, _, tail = re.split(r"\n(\[.*\])\n", long["output"])
        assert whole.endswith(tail)
        page = {"note": long["output"]}
        while "note" in page:
            start = int(re.search(r"start=(\d+)", page["note"])[1])
            page = await agent("output", id=long["id"], start=start)
            read += page["output"]
        assert read == whole

        rows, page = [], await agent("capture", target=shell, start=-5000)
        while rows := page["text"].splitlines() + rows:
            if "note" not in page:
                break
            end = int(re.search(r"end=(-?\d+)", page["note"])[1])
            page = await agent("capture", target=shell, start=-5000, end=end)
        assert len(rows) > 5000 and whole.endswith("\n".join(rows[:-1]) + "\n")
        await agent("kill", target="work")
        assert await agent("list") == {"panes": []}


@pytest.mark.own_server
async def test_a_long_call_reports_blocks_nothing_and_outlasts_an_upgrade(mux, client):
    async with connected(mux) as agent:
        pane = (await agent("create"))["pane"]
        left = await agent("run", target=pane, command="echo one; read x; echo two", timeout=0)
        assert (left["status"], left["id"] in left["note"]) == (None, True)
        results, reported = [], trio.Event()

        async def progress(seconds, total, message):
            if message == "one":
                reported.set()

        async def call(tool, **arguments):
            results.append(await agent(tool, progress, **arguments))

        async with trio.open_nursery() as nursery:
            nursery.start_soon(lambda: call("wait", id=left["id"]))
            for _ in range(45):  # more than the usual limit on threads
                nursery.start_soon(lambda: call("wait", target=pane, text="^two$"))
            with trio.fail_after(TIMEOUT):
                await reported.wait()
            await trio.to_thread.run_sync(client.upgrade)
            await agent("keys", target=pane, keys=["Enter"])
        assert len(results) == 46
        assert {"output": "one\n\ntwo\n", "status": 0, "id": left["id"]} in results

        def expect_command(name):
            wait_for(lambda: client.pane(pane).info()["command"] == name, name)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(lambda: agent("run", target=pane, command="sleep 600"))
            await trio.to_thread.run_sync(expect_command, "sleep")
            nursery.cancel_scope.cancel()
        await trio.to_thread.run_sync(expect_command, "sh")


async def test_it_is_confined_to_one_session_however_a_target_is_spelled(mux, client):
    secret = client.new("secret")
    closed, run = secret.new_window(["true"]), secret.start("echo hush", timeout=TIMEOUT)
    secret.pane.mark()
    spellings = [secret.pane.id, secret.pane.window.target, secret.format("#{session_id}")]
    spellings += ["secret", "secret:0.0", "{marked}", "~", "", closed.id, "secre", "grouped"]
    async with connected(mux, "--session", "mine") as agent:
        assert "'mine' does not exist yet" in await agent.refusal("capture", target=":0")
        own = (await agent("create"))["pane"]
        client.new("grouped", group="mine")
        for target in spellings:
            for tool in ("capture", "kill", "split"):
                assert "only session" in await agent.refusal(tool, target=target)
        for id in (run.id, run.id.partition("-")[2], f"mine-{run.id}"):
            assert "hush" not in await agent.refusal("output", id=id)
        assert "only session" in await agent.refusal("create", name="another")
        assert [row["id"] for row in (await agent("list"))["panes"]] == [own]
        for target in (own, "mine", ":0", "mine:0.0", client.pane(own).window.target):
            assert (await agent("run", target=target, command="echo $MUXD_PANE"))[
                "output"
            ] == own + "\n"
        brief = (await agent("create", command="echo brief; exit 2"))["pane"]
        assert await agent("wait", target=brief, exit=True) == {"status": 2}
        assert (await agent("capture", target=brief))["text"] == "brief"
        client.pane(own).join(secret)
        assert "only session" in await agent.refusal("capture", target=own)


async def test_read_only_offers_only_the_tools_that_read(mux):
    mux.new("main", "cat")
    async with connected(mux, "--read-only") as agent:
        assert (await agent.tools()).keys() == READING
        assert "Unknown tool" in await agent.refusal("kill", target="main")
    assert mux.json("list")


async def test_a_debugging_session_takes_one_call_a_step(mux, client):
    write_rc(mux, "bash")
    async with connected(mux, SHELL="/bin/bash") as agent:
        found = await debugging.in_one_call_a_step(agent, mux.home)
        assert found == {"error": debugging.ERROR, "values": debugging.VALUES, "status": 0}
        assert agent.calls == 11
        (failed,) = (await agent("log", failed=True))["commands"]
        *_, match = (await agent("search", pattern="^ValueError"))["matches"]
        assert match["command_id"] == failed["id"]
        again = await agent("output", id=failed["id"], filter="^Value")
        assert again == {"output": f"{debugging.ERROR}\n", "status": 1}
        rerun = await agent("rerun", id=failed["id"])
        await agent("wait", target=rerun["pane"], text="^total", after=rerun["mark"])
        assert (
            len(json.dumps([each.input_schema for each in (await agent.tools()).values()])) < 4500
        )


async def test_a_run_gives_what_the_screen_showed_and_says_what_it_waits_for(mux):
    async with connected(mux) as agent:
        pane = (await agent("create"))["pane"]
        frames = r"seq 3000 | xargs printf 'got %s\r'; printf '\nold\n\033[A\033[Knew\n'"
        assert (await agent("run", target=pane, command=frames))["output"] == "got 3000\nnew\n"
        beyond = await agent("run", target=pane, command=f"{frames}; seq 30000", filter="got|^7$")
        assert beyond["output"] == "got 3000\n7\n"
        for command, awaited, keys in (
            (f"{sys.executable} -c 'import getpass; getpass.getpass()'", "a password", ["Enter"]),
            ("seq 500 | less", "keys, in less", ["q"]),
        ):
            left = await agent("run", target=pane, command=command, timeout=600)
            assert (left["status"], f"it waits for {awaited}" in left["note"]) == (None, True)
            assert "less" not in command or left["screen"].startswith("1\n2\n")
            await agent("keys", target=pane, keys=keys)
            assert (await agent("wait", id=left["id"]))["status"] == 0


async def test_create_has_the_users_shell_names_variables_and_a_size(mux, client):
    (mux.home / "activate").write_text("export FROM_FILE=yes")
    line = "source ./activate && sh -c 'echo \"\\033[31m$FROM_FILE $GIVEN\"; exec sleep 600' && :"
    async with connected(mux, SHELL="/bin/bash") as agent:
        for window, size in (("first", "7x5"), ("second", "6x9")):
            how = {"window": window, "size": size, "env": {"GIVEN": "too!"}}
            pane = (await agent("create", name="s", command=line, **how))["pane"]
            await agent("wait", target=pane, text="yes too!")
            await trio.to_thread.run_sync(
                wait_until_equal, lambda pane=pane: client.pane(pane).info()["command"], "sleep"
            )
            row = client.pane(pane).info()
            assert (row["window_name"], f"{row['cols']}x{row['rows']}") == (window, size)
        assert (await agent("capture", target=pane, join=True))["text"] == "yes too!"
        assert "\x1b[0;31myes" in (await agent("capture", target=pane, styles=True))["text"]
        client.pane(pane).set_state("blocked")
        assert (await agent("wait", state=["blocked"]))["pane"] == pane
        for tool, arguments in (
            ("create", {"cwd": "/no/such/place"}),
            ("capture", {"target": pane, "start": 3, "end": 1}),
            ("wait", {"target": pane, "idle": 1, "after": 0}),
            ("wait", {"target": pane, "text": "x", "after": 10**9}),
        ):
            assert "--" not in await agent.refusal(tool, **arguments)
