"""An agent that files whatever is dropped into ./inbox, until its first summary is done."""

import asyncio
from pathlib import Path

from remit import Mount, Remit, WorkspaceModule

for folder in ("inbox", "summaries"):
    Path(folder).mkdir(exist_ok=True)


async def main():
    folders = WorkspaceModule(
        {
            "inbox": Mount("inbox", watch="filing", wake=True),
            "summaries": Mount("summaries", writable=True),
        }
    )
    async with (
        Remit(
            home="~/.filer",
            instructions="When a file arrives in inbox, write a summary of it in summaries.",
            modules=[folders],
            allow=["workspace__mount_write"],
        ) as remit,
        remit.events("turn.ended", conversation="filing") as ends,
    ):
        print("Drop a file into ./inbox.", flush=True)
        async for end in ends:
            print(end)
            break


asyncio.run(main())
