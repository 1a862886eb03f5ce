"""The contracts' messages as JSON, with fields named as in the proto files."""

from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message

from remit_core.binding import snake_case
from remit_core.errors import Invalid, RemitError

Json = dict[str, Any]


def to_json(message: Message) -> Json:
    return MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def from_json(kind: type[Message], fields: Json | None) -> Message:
    try:
        return ParseDict(fields or {}, kind())
    except ParseError as error:
        raise Invalid(" ".join(str(error)[:500].split())) from None
    except OverflowError:
        raise Invalid("A number in the request is too large for its field.") from None


def error_body(error: RemitError) -> Json:
    kind = snake_case(type(error).__name__)
    return {"error": {"message": str(error), "type": kind, "code": kind}}
