"""A conversation as the one text that a program reads."""

from collections.abc import Iterable

from remit_core.pb.model_pb2 import Message
from remit_core.pb.router_pb2 import Setup
from remit_router.history import kind_of, result_text, without_images

# It also keeps a user's text from the very start, where some programs look for commands.
OPENING = b"This is a conversation in which you are the assistant.\n\n"
CLOSING = b"Write the assistant's next message and nothing else, without these tags.\n"


def instructions(setup: Setup) -> str:
    schema = setup.options.response_schema
    form = schema and f"Answer with only a JSON object that fits this schema: {schema}"
    return "\n\n".join(part for part in (setup.guidance, setup.instructions, form) if part.strip())


def transcript(messages: Iterable[Message]) -> bytes:
    return b"".join(_spoken(without_images(message)) for message in messages)


def tagged(role: str, text: str) -> bytes:
    """No text can end its own message, or begin another."""
    text = text.replace("<remit:", "< remit:").replace("</remit:", "< /remit:")
    return f"<remit:{role}>\n{text}\n</remit:{role}>\n\n".encode()


def _spoken(message: Message) -> bytes:
    match kind_of(message):
        case "user":
            return tagged("user", message.user)
        case "result":
            return tagged("tool", result_text(message.result))
    calls = (f"\n(called {call.name} with {call.arguments})" for call in message.reply.calls)
    return tagged("assistant", message.reply.text + "".join(calls))
