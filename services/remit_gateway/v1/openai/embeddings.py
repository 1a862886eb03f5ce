import base64
import struct
from typing import Any

from remit_core import contracts
from remit_core.errors import Failed, Invalid
from remit_core.pb.router_pb2 import EmbedRequest
from remit_gateway.json_format import Json
from remit_gateway.problems import Problem
from remit_gateway.v1.chat import AGENT
from remit_gateway.v1.exchange import Exchange
from remit_gateway.v1.fields import bounded, filled
from remit_gateway.v1.openai.messages import WIRE
from remit_gateway.v1.routed import PURPOSE, account_of
from remit_gateway.v1.vocabulary import Vocabulary

MAX_INPUTS = 2048
_VOCABULARY = Vocabulary(
    WIRE,
    read=("model", "input", "dimensions", "encoding_format"),
    own=("user",),
    essential={"input": "token ids"},
)


async def embed(router: contracts.Router, exchange: Exchange, body: Json) -> None:
    encoding = body.get("encoding_format") or "float"
    if encoding not in ("float", "base64"):
        raise Invalid('encoding_format must be "float" or "base64".')
    response = await router.embed(_request(body))
    if response.error:
        raise Problem.of(Failed(response.error), response.fault)
    encode = _floats if encoding == "float" else _base64
    rows = [
        {"object": "embedding", "index": index, "embedding": encode(vector)}
        for index, vector in enumerate(response.vectors)
    ]
    remit, tokens = account_of(response.model, response.usage), response.usage.input_tokens
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    if remit["cost"] is not None:
        usage["cost"] = remit["cost"]
    await exchange.respond(
        {"object": "list", "data": rows, "model": body["model"], "usage": usage, "remit": remit}
    )


def _request(body: Json) -> EmbedRequest:
    request = EmbedRequest(model=filled(body, "model"), dimensions=bounded(body, "dimensions"))
    if request.model.startswith(AGENT):
        raise Invalid("An agent makes no embeddings. Name a model as PROVIDER/MODEL.")
    request.payer.purpose = PURPOSE
    given = body.get("input")
    inputs: list[Any] = given if isinstance(given, list) and not _are_tokens(given) else [given]
    if not 0 < len(inputs) <= MAX_INPUTS:
        raise Invalid(f"input must have from 1 to {MAX_INPUTS} entries.")
    if all(isinstance(one, str) for one in inputs):
        request.inputs.extend(inputs)
        _VOCABULARY.pass_on(body, request.client, {})
    elif all(map(_are_tokens, inputs)):
        _VOCABULARY.pass_on(body, request.client, {"input": inputs})
    else:
        raise Invalid("input must be a string, an array of token ids, or an array of either.")
    return request


def _are_tokens(value: object) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {int}


def _floats(vector: bytes) -> object:
    return struct.unpack(f"<{len(vector) // 4}f", vector)


def _base64(vector: bytes) -> object:
    return base64.b64encode(vector).decode()
