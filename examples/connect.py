"""Talks to a server, and streams its answer. Give it HOST:PORT, and set REMIT_TOKEN."""

import asyncio
import sys

from remit import Remit, Status


async def main():
    async with Remit(address=sys.argv[1]) as remit:
        turn = remit.run("What is in the workspace?")
        async for text in turn.text():
            print(text, end="", flush=True)
        result = await turn
        print(f"\n[{Status(result.status).name}]", result.error)


asyncio.run(main())
