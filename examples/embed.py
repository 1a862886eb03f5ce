"""The whole runtime inside a program, with no settings file. It needs OPENAI_API_KEY."""

import asyncio

from remit import Remit


async def main():
    async with Remit(
        home="~/.greeter", model="openai/gpt-5.5", instructions="Be brief.", allow=["fs_write"]
    ) as remit:
        result = await remit.run("Put a greeting in hello.txt")
        print(result.error or result.text)


asyncio.run(main())
