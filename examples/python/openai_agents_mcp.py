"""An OpenAI Agents SDK agent that takes its tools from a database's MCP server.

Usage: python openai_agents_mcp.py MCP_URL [QUESTION], or with the question on standard input. It needs OPENAI_API_KEY.
"""

import asyncio
import sys

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp

INSTRUCTIONS = """You are a data analyst with tools for a PostgreSQL database.
Read its schema, then run one SELECT whose rows are the whole answer.
If it fails, correct it and run it again. Finish by saying what it found."""


async def main(url: str, question: str) -> None:
    # The SDK would give up on a query after 5 seconds.
    async with MCPServerStreamableHttp({"url": url}, name="database", client_session_timeout_seconds=120) as database:
        agent = Agent(name="Analyst", instructions=INSTRUCTIONS, mcp_servers=[database])
        result = await Runner.run(agent, question)
    print(result.final_output)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else sys.stdin.read()))
