"""What the formats share in making embeddings."""

import base64
import struct
from collections.abc import Sequence

import orjson

from remit_core.errors import Rejected
from remit_core.pb.model_pb2 import Usage
from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse
from remit_router.hosted.draft import Json
from remit_router.hosted.endpoint import Endpoint


def passed_on(request: EmbedRequest, endpoint: Endpoint) -> Json:
    if essential := request.client.native.essential:
        raise Rejected(f"{endpoint.account} cannot be sent {essential}. Send text instead.")
    fields: Json = orjson.loads(request.client.unknown_fields or b"{}")
    return fields


def embedded(
    request: EmbedRequest, vectors: Sequence[Sequence[float] | str], tokens: int
) -> EmbedResponse:
    if request.inputs and len(vectors) != len(request.inputs):
        raise ValueError("not one vector for each input")
    return EmbedResponse(vectors=map(_packed, vectors), usage=Usage(input_tokens=tokens))


def _packed(vector: Sequence[float] | str) -> bytes:
    if isinstance(vector, str):
        return base64.b64decode(vector)
    return struct.pack(f"<{len(vector)}f", *map(float, vector))
