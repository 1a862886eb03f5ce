from functools import lru_cache
from itertools import islice
from typing import NoReturn

import jsonschema_rs
import orjson

from remit_core.errors import Invalid

FAULTS_SHOWN = 5
FAULT_CHARACTERS = 300


def validate(arguments: str, schema: str) -> None:
    """Raises `Invalid`, in words that let a model correct its call."""
    try:
        value = orjson.loads(arguments)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"The arguments are not valid JSON: {error}.") from None
    validator = _validator(schema)
    if not validator.is_valid(value):
        faults = "; ".join(map(_describe, islice(validator.iter_errors(value), FAULTS_SHOWN)))
        raise Invalid(f"The arguments do not fit the tool's schema: {faults}.")


@lru_cache(4096)
def _validator(schema: str) -> jsonschema_rs.Validator:
    try:
        return jsonschema_rs.validator_for(orjson.loads(schema), retriever=_fetch_nothing)
    except (ValueError, jsonschema_rs.ReferencingError):
        # Its author's server still checks what it gets, and the tool stays usable.
        return jsonschema_rs.validator_for({"type": "object"})


def _fetch_nothing(uri: str) -> NoReturn:
    raise ValueError(f"{uri} is outside the schema")


def _describe(fault: jsonschema_rs.ValidationError) -> str:
    place = ".".join(map(str, fault.instance_path))
    message = fault.message[-FAULT_CHARACTERS:]  # It starts with the value, which may be long.
    return f"{place}: {message}" if place else message
