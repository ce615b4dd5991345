"""This module serves an episode's tools on stdin and stdout, in the Model Context Protocol."""

from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from runner.experiments.tools import TOOLS
from runner.jobs.outside_episode import OutsideEpisode


def serve(episode: OutsideEpisode) -> None:
    """Returns when the client has gone."""

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        listed = [types.Tool(name=t.name, description=t.description, input_schema=t.schema) for t in TOOLS]
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        answer = await anyio.to_thread.run_sync(episode.call, params.name, params.arguments or {})
        content = types.TextContent(type="text", text=answer.text.encode(errors="replace").decode())
        return types.CallToolResult(content=[content], is_error=answer.is_error)

    server = Server(
        "proofboard",
        version=version("proofboard"),
        instructions=episode.instruction,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def listen() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(listen)
