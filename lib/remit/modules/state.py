"""A module's state and cursor, kept in step with what the hub has stored."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import orjson
from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from remit.modules.module import Module
from remit_core.errors import Invalid, RemitError
from remit_core.pb.modules_pb2 import Saved

log = logging.getLogger(__name__)


class State:
    def __init__(self, module: Module, store: Callable[[Saved], Awaitable[None]]) -> None:
        self._module = module
        self._store = store
        self._lock = asyncio.Lock()
        self.cursor = self._stored_cursor = 0
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(type(module.state))
        except PydanticUserError:
            raise self._unfit("is not a dict, a dataclass or a pydantic model") from None
        self._first = self._stored = self._encoded()

    def load(self, saved: Saved) -> None:
        self.cursor = self._stored_cursor = saved.cursor
        self._restore(saved.state or self._first)

    async def save(self) -> None:
        """A state that cannot be stored goes back to the last one that could."""
        async with self._lock:
            try:
                state, cursor = self._encoded(), self.cursor
                if state != self._stored:
                    await self._store(Saved(state=state, cursor=cursor))
                elif cursor != self._stored_cursor:
                    await self._store(Saved(cursor=cursor))
            except Invalid:
                self._restore(self._stored)
                raise
            self._stored, self._stored_cursor = state, cursor

    async def try_to_save(self) -> None:
        """For when nobody could act on a failure. The next save makes up for it."""
        try:
            await self.save()
        except RemitError as error:
            log.warning('The state of "%s" was not saved. %s', self._module.name, error)

    def _restore(self, data: bytes) -> None:
        try:
            state = self._adapter.validate_json(data)
        except ValidationError as error:
            fault = error.errors()[0]
            raise Invalid(
                f'The stored state of "{self._module.name}" no longer fits its type, at '
                f"{fault['loc']}: {fault['msg']}. Give new fields defaults, or erase it with "
                f"`remit modules forget {self._module.name}`."
            ) from None
        # A key that was added to the first state since is there, as a model's new field would be.
        first = orjson.loads(self._first)
        self._module.state = first | state if isinstance(state, dict) else state
        self._stored = self._encoded()

    def _encoded(self) -> bytes:
        try:
            return self._adapter.dump_json(self._module.state, round_trip=True, by_alias=True)
        except PydanticSerializationError as error:
            raise self._unfit(f"cannot be stored as JSON ({error})") from None

    def _unfit(self, fault: str) -> Invalid:
        return Invalid(f'The state of "{self._module.name}" {fault}.')
