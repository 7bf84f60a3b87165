"""An agent's side of `muxctl mcp`, through the SDK's own client."""

import json
from contextlib import asynccontextmanager

import mcp

from harness.mux import MUXCTL
from muxctl.mcp.bounds import MAX_RESULT


class Agent:
    def __init__(self, session):
        self.session = session
        # The characters are those of the arguments and the results, which a model has to read.
        self.calls = self.characters = 0

    async def __call__(self, tool, progress=None, **arguments):
        result = await self.session.call_tool(tool, arguments, progress_callback=progress)
        assert not result.is_error, result.content
        assert len(result.content[0].text) < 2 * MAX_RESULT
        self.calls += 1
        self.characters += len(json.dumps(arguments)) + len(result.content[0].text)
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.session.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.session.list_tools()).tools}


@asynccontextmanager
async def connected(mux, *flags, program=MUXCTL, host=None, **env):
    words = [*(["-H", host] if host else []), "mcp", *flags]
    server = mcp.StdioServerParameters(
        command=program, args=words, env=mux.environment(env), cwd=mux.home
    )
    async with mcp.Client(server) as session:
        yield Agent(session)
