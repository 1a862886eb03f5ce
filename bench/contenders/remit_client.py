"""Remit with its defaults: every call passes the gate, and every commit is synced."""

from contextlib import asynccontextmanager

from remit import Remit


@asynccontextmanager
async def agent(model_url, folder):
    async with Remit() as remit:

        async def run(task):
            result = await remit.run(task, workspace=folder / "workspace")
            return result.text or result.error

        yield run
