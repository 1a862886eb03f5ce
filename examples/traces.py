"""Prints what a turn does as it happens, and then reads its calls again from a cursor."""

import asyncio

from remit import Remit


async def main():
    async with Remit() as remit:
        async with remit.subscribe(print, "message", "inference.completed", "tool", "turn") as live:
            start = live.cursor
            await remit.run("What does notes.txt say?")

        async for event in remit.events("tool.finished", "turn.ended", after=start):
            if event.kind == "turn":
                break
            print("Again:", event.tool, event.arguments, event.status)


asyncio.run(main())
