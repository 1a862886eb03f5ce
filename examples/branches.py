"""Takes a turn back, and tries another way on a branch of its own."""

import asyncio

from remit import Remit


async def main():
    async with Remit() as remit:
        chat = remit.conversation()
        await chat.run("We are naming a cat. She is grey.")
        await chat.run("Suggest a grand name.")
        await chat.undo()
        await chat.fork("silly")
        print((await chat.run("Suggest a silly name.")).text)
        print([branch.name for branch in await chat.branches()], (await chat.status()).branch)


asyncio.run(main())
