"""A module's state and cursor, kept in step with what the hub has stored."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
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
        # The cursor of a reply that `on_event` has had, and `on_speech` has yet to finish with.
        # While there is one, it is stored on a line after the JSON.
        self.half_handled = 0
        # Hashes of what the hub may hold: a save that raised may have been stored all the same.
        self._sent: set[int] = set()
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(type(module.state))
        except PydanticUserError:
            raise self._unfit("is not a dict, a dataclass or a pydantic model") from None
        self._first = self._stored = self._encoded()
        self._check(self._first)

    def load(self, saved: Saved, *, roll_back: bool) -> bool:
        """Says whether the module's state was replaced. One that carries on from `saved` stays."""
        stored = saved.state or self._first
        ours = hash(stored) in self._sent and self._stored_cursor <= saved.cursor <= self.cursor
        if replace := roll_back or not ours:
            self._restore(stored)
            self.cursor, self.half_handled = saved.cursor, int(stored.partition(b"\n")[2] or 0)
        self._note_stored(stored, saved.cursor)
        return replace

    async def save(self) -> None:
        """A state that cannot be stored goes back to the last one that could."""
        async with self._lock:
            try:
                data, cursor = self._encoded(), self.cursor
                state = b"%b\n%d" % (data, self.half_handled) if self.half_handled else data
                if self._sent != {hash(state)} or state != self._stored:
                    self._check(data)
                    self._sent.add(hash(state))
                    await self._store(Saved(state=state, cursor=cursor))
                elif cursor != self._stored_cursor:
                    await self._store(Saved(cursor=cursor))
            except Invalid:
                self._restore(self._stored)
                raise
            self._note_stored(state, cursor)

    async def try_to_save(self) -> None:
        """For when nobody could act on a failure. The next save makes up for it."""
        try:
            await self.save()
        except RemitError as error:
            log.warning('The state of "%s" was not saved. %s', self._module.name, error)

    def _note_stored(self, state: bytes, cursor: int) -> None:
        self._stored, self._stored_cursor, self._sent = state, cursor, {hash(state)}

    def _restore(self, data: bytes) -> None:
        try:
            state = self._adapter.validate_json(data.partition(b"\n")[0])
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

    def _encoded(self) -> bytes:
        try:
            return self._adapter.dump_json(self._module.state, round_trip=True, by_alias=True)
        except PydanticSerializationError as error:
            raise self._unfit(f"cannot be stored as JSON ({error})") from None

    def _check(self, data: bytes) -> None:
        with suppress(ValidationError):
            if self._content(self._adapter.validate_json(data)) == self._content(
                self._module.state
            ):
                return
        raise self._unfit(
            "would not read back from JSON as it is. Keep numbers finite, and fields true to their "
            "types. For sets, tuples, dates or keys that are not text, declare fields of those "
            "types in a dataclass or a pydantic model"
        )

    def _content(self, state: object) -> object:
        """Without what a model keeps private."""
        if isinstance(state, dict):
            return state
        return self._adapter.dump_python(state, round_trip=True, warnings=False)

    def _unfit(self, fault: str) -> Invalid:
        return Invalid(f'The state of "{self._module.name}" {fault}.')
