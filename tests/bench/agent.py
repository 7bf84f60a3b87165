"""Counts the calls and characters of one debugging session over MCP, beside the last release."""

import json
import sys
import tempfile
from pathlib import Path

import trio
from run import print_cells

sys.path.insert(1, str(Path(__file__).parents[1]))

import released
from harness import MUXCTL, Mux, debugging
from harness.agent import connected
from harness.shells import write_rc


async def measure(session, program):
    with Mux() as mux:
        write_rc(mux, "bash")
        async with connected(mux, program=program, SHELL="/bin/bash") as agent:
            found = await session(agent, mux.home)
            assert found == {"error": debugging.ERROR, "values": debugging.VALUES, "status": 0}
            tools = (await agent.tools()).values()
            schema = [each.model_dump(by_alias=True, exclude_none=True) for each in tools]
        mux.spawn([program, "shutdown"]).wait()
    return agent.calls, agent.characters, len(tools), len(json.dumps(schema))


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        old = str(released.build(Path(scratch)) / "muxctl")
        print_cells(["", "calls", "characters", "tools", "characters of their schema"])
        print_cells(["---"] * 5)
        for name, session, program in (
            ("muxd", debugging.in_one_call_a_step, MUXCTL),
            (f"muxd {released.VERSION}", debugging.by_send_wait_and_capture, old),
        ):
            print_cells([name, *map(str, trio.run(measure, session, program))])


if __name__ == "__main__":
    main()
