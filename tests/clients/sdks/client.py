"""Makes the tool calls on standard input through the official Python SDK, and prints what came back.

Usage: client.py SERVER [ARGUMENT ...]
"""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent


async def main(calls: list[dict[str, Any]]) -> dict[str, Any]:
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with Client(server) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        replies = []
        for call in calls:
            result = await client.call_tool(call["name"], call["arguments"])
            text = "".join(block.text for block in result.content if isinstance(block, TextContent))
            replies.append({"text": text, "isError": result.is_error})
    return {"tools": tools, "replies": replies}


print(json.dumps(asyncio.run(main(json.load(sys.stdin)))))
