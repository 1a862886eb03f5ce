"""What users subclass to give agents tools and context, and to hear what they do."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from remit.events import Event
from remit.messages import Delivery, delivery_named, sendable
from remit.pictures import Image
from remit.tools import marked_methods
from remit_core.binding import snake_case
from remit_core.errors import Invalid
from remit_core.ids import new_id
from remit_core.pb.events_pb2 import Sender, UserMessage

if TYPE_CHECKING:
    from remit.client import Remit, Turn
    from remit.modules.attachment import Attachment


@dataclass(frozen=True)
class TurnStart:
    conversation: str
    agent: str


@dataclass(frozen=True)
class Speech:
    """The text of one of an agent's replies."""

    conversation: str
    agent: str
    text: str
    # The reply calls no tool, so it is the agent's answer.
    final: bool
    cursor: int


class Module:
    """Mark methods with `@tool`, and override the hooks that you need."""

    # The origin of its tools, and the source of its messages. Default: the class's, in snake case.
    name: str = ""
    # Its first state: a dict, a dataclass or a pydantic model. It is saved after each hook or tool.
    state: Any = {}  # noqa: RUF012 (Each attached module gets a copy.)
    # The kinds or types of event that `on_event` gets. Default: all.
    kinds: tuple[str, ...] = ()

    _attachment: "Attachment | None" = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.name = vars(cls).get("name") or snake_case(cls.__name__.strip("_"))

    def tools(self) -> Iterable[Callable[..., Any]]:
        return marked_methods(self)

    async def start(self) -> None:
        """Once, when the state has been loaded and before any other hook or tool."""

    async def run(self) -> None:
        """Work of its own, such as polling. It is cancelled when the block ends."""

    async def stop(self) -> None:
        """Once, when the block ends. It can still save and send."""

    async def context(self, turn: TurnStart) -> str | Mapping[str, str] | None:
        """What the agent should know at the start of a turn: a text, or one for each topic."""
        return None

    async def on_event(self, event: Event) -> None:
        """Each event of every conversation, in order and at least once."""

    async def on_speech(self, speech: Speech) -> None:
        """Each reply that has text, in order and at least once."""

    @property
    def remit(self) -> "Remit":
        return self._attached().remit

    async def save(self) -> None:
        """Makes the state durable now. Only `run` needs it, where it waits out a restart."""
        await self._attached().save()

    async def send(
        self,
        conversation: str,
        text: str,
        *,
        delivery: Delivery = "queue",
        sender: str = "",
        agent: str = "",
        images: Iterable[Path | str | bytes] = (),
        key: object = None,
    ) -> "Turn":
        """Returns once the message is on disk. A conversation takes each `key` only once."""
        message = UserMessage(
            id=new_id() if key is None else f"{self.name}:{key}",
            text=sendable(text),
            images=[Image(source).message for source in images],
            delivery=delivery_named(delivery),
            sender=Sender(name=sender),
        )
        await self._attached().send(conversation, message, agent)
        return self.remit.resume(conversation, message.id)

    def overrides(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(Module, hook)

    def _attached(self) -> "Attachment":
        if self._attachment is None:
            raise Invalid(f'The module "{self.name}" is not attached. Give it to Remit(modules=).')
        return self._attachment


class Functions(Module):
    """The tools that were given to `Remit` with no module."""

    def __init__(self, name: str, functions: Iterable[Callable[..., Any]]) -> None:
        self.name = name
        self._functions = list(functions)

    def tools(self) -> Iterable[Callable[..., Any]]:
        return self._functions
