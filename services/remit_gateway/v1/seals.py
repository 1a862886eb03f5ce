"""Signed reasoning as an opaque string, for a client whose format has no place for it."""

import base64

import orjson
from google.protobuf.message import DecodeError

from remit_core.errors import Invalid
from remit_core.pb.model_pb2 import Reply

_MARK = "remit:"


def seal(reply: Reply) -> str:
    sealed = Reply(model=reply.model, signed=reply.signed)
    return _MARK + base64.b64encode(sealed.SerializeToString()).decode()


def is_seal(data: object) -> bool:
    return isinstance(data, str) and data.startswith(_MARK)


def unseal(data: str, into: Reply) -> None:
    try:
        sealed = Reply.FromString(base64.b64decode(data.removeprefix(_MARK)))
        orjson.loads(sealed.signed.json)
    except (ValueError, DecodeError):
        raise Invalid(
            "Its signed reasoning was altered. Send it as it came, or not at all."
        ) from None
    into.model = sealed.model
    into.signed.CopyFrom(sealed.signed)
