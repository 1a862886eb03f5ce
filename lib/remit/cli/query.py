from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, TypeVar

from remit.cli.common import load_settings

if TYPE_CHECKING:
    from remit.connection import Api
    from remit.conversation import Conversation

T = TypeVar("T")


async def query(operation: Callable[["Api"], Awaitable[T]]) -> T:
    """For a command that runs no turn. It lets go of the home before anything is printed."""
    from remit.client import Remit

    async with Remit(load_settings(), turns=False) as remit:
        return await remit.call(operation)


async def query_all(operation: Callable[["Api"], AsyncIterator[T]]) -> list[T]:
    async def collect(api: "Api") -> list[T]:
        return [response async for response in operation(api)]

    return await query(collect)


@asynccontextmanager
async def opened(conversation: str, *services: str) -> AsyncIterator["Conversation"]:
    """For a command that runs no turn in it, and needs the agent service and those others."""
    from remit.cli.upkeep import Upkeep

    async with Upkeep(load_settings(), services) as remit:
        yield remit.conversation(conversation)
