"""What the client and modules both need to compose a message."""

from typing import Literal

from remit_core.errors import Invalid
from remit_core.pb import events_pb2 as pb

Delivery = Literal["queue", "steer", "quiet"]
_DELIVERIES = {
    "queue": pb.DELIVERY_UNSPECIFIED,
    "steer": pb.DELIVERY_STEER,
    "quiet": pb.DELIVERY_QUIET,
}


def delivery_named(name: Delivery) -> pb.Delivery:
    if name not in _DELIVERIES:
        raise Invalid(f'There is no delivery "{name}". Use one of {", ".join(_DELIVERIES)}.')
    return _DELIVERIES[name]


def sendable(text: str) -> str:
    if text.encode(errors="replace").decode() != text:
        raise Invalid("The message is not UTF-8 text.")
    return text
