"""What every wire format provides, and what they share."""

import base64
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

import orjson

from remit_core.errors import Rejected
from remit_core.pb import model_pb2 as pb
from remit_core.pb.router_pb2 import (
    TOOL_CHOICE_NONE,
    TOOL_CHOICE_REQUIRED,
    EmbedRequest,
    EmbedResponse,
    Setup,
)
from remit_core.presets import Quirks
from remit_core.provider_settings import OWN_FIELDS
from remit_router.hosted.draft import Draft, Json
from remit_router.hosted.endpoint import Endpoint
from remit_router.hosted.signatures import Refused
from remit_router.model import Chunks, History, Traits

# The module and class of each, imported when first used.
WIRES = {
    "openai": ("openai", "OpenAIWire"),
    "responses": ("openai", "OpenAIWire"),
    "anthropic": ("anthropic", "AnthropicWire"),
    "gemini": ("gemini", "GeminiWire"),
    "ollama": ("ollama", "OllamaWire"),
}
# Budgets depend on the token limit, so nothing may raise it, under any of its names.
_LIMITS = {
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
    *("maxOutputTokens", "num_predict"),
}


class Report(NamedTuple):
    """What a server says of a model."""

    traits: Traits = Traits()
    # Another name that tells its family, such as that of the file which it was loaded from.
    family: str = ""
    # The preset of the program that serves it.
    server: str = ""
    quirks: Mapping[str, Any] = {}
    remote: bool = False  # The server hands its requests on to another machine.


class Target(NamedTuple):
    """One model at one provider, and all that is known of it."""

    name: str  # PROVIDER/MODEL.
    model: str
    quirks: Quirks = Quirks()
    traits: Traits = Traits()
    body: Mapping[str, Any] = {}  # From the settings.
    refused: Refused | None = None


class Request:
    """How one model is asked, with one setup. One is made for every call of a client's."""

    wire: ClassVar[str]
    path: str  # After the wire's base path. It may have a query.
    minds_unsigned = False  # Whether `body` reads `History.unsigned`.

    def __init__(self, target: Target, setup: Setup) -> None:
        self.target = target
        self.quirks = quirks = target.quirks
        self.setup = setup
        self.options = options = setup.options
        self.streamed = not options.unstreamed
        self.for_client = setup.HasField("client")
        self.same_format = setup.client.native.wire == self.wire
        self.headers: Mapping[str, str] = setup.client.headers if self.same_format else {}
        self.tools: Sequence[pb.Tool] = setup.tools
        # Whether the model is told that it must call a tool, and the name that it is told.
        self.forced = options.tool_choice == TOOL_CHOICE_REQUIRED and quirks.forces_calls
        self.forced_tool = options.required_tool if self.forced and quirks.names_tool else ""
        if options.required_tool and not self.forced_tool:
            self.tools = [tool for tool in setup.tools if tool.name == options.required_tool]
        elif quirks.hides_tools and options.tool_choice == TOOL_CHOICE_NONE:
            self.tools = ()
        self.reasons = reasons(target, setup)
        self.left_out = quirks.refuses + (quirks.refuses_in_reasoning if self.reasons else ())
        if options.HasField("temperature"):
            self.left_out += quirks.refuses_with_temperature
        if f"reasoning_effort={options.reasoning_effort}" in quirks.refuses:
            self.left_out += ("reasoning_effort",)
        self.client_fields = self.native(setup.client.native)
        unknown = setup.client.unknown_fields
        self.unknown_fields = _less(orjson.loads(unknown), OWN_FIELDS | _LIMITS) if unknown else {}

    def encode(self, messages: Sequence[pb.Message], history: History) -> list[Json]:
        """The entries for messages that follow `history`. They have been mended already."""
        raise NotImplementedError

    def body(self, history: History, token_limit: int) -> Chunks:
        """Usually made with `enclose`."""
        raise NotImplementedError

    def draft(self, token_limit: int) -> Draft:
        raise NotImplementedError

    def enclose(self, key: str, entries: Chunks, fields: Json) -> Chunks:
        """A body of `entries` under `key`, and of our fields, the client's and the settings'."""
        fields = _merged(fields | self.client_fields, self.unknown_fields)
        if self.left_out:
            fields = _less(fields, set(self.left_out))
        rest = orjson.dumps(_merged(fields, self.target.body))[1:]
        return b'{"%b":[' % key.encode(), *entries, b"]," + rest if rest[1:] else b"]}"

    def native(self, native: pb.Native) -> Json:
        """Its fields, if it is in this format."""
        if native.wire == self.wire:
            fields: Json = orjson.loads(native.json or b"{}")
            return fields
        if native.essential:
            raise Rejected(
                f"{self.target.name} cannot be sent {native.essential}, as it is not asked in the "
                f"{native.wire} format. Leave that out, or use another model."
            )
        return {}

    def is_own(self, reply: pb.Reply) -> bool:
        """Whether this model wrote it, or may have."""
        return reply.model in ("", self.target.name)

    def signed(self, reply: pb.Reply) -> Any:
        """What `Draft.signed` gave, if it may go to this model."""
        signed, refused = reply.signed, self.target.refused
        if (
            signed.wire != self.wire
            or not self.is_own(reply)
            or (refused and signed.json in refused)
        ):
            return None
        return orjson.loads(signed.json)

    def sampling(self, **names: str) -> Json:
        """Those of temperature, top_p, seed and stop that are set, each under the name given."""
        return {
            name: list(value) if field.name == "stop" else value
            for field, value in self.options.ListFields()
            if (name := names.get(field.name)) and field.name not in self.left_out
        }


class Wire:
    """One way to be spoken to. Whatever goes wrong at the endpoint is raised as a `Failure`."""

    # Where an empty request shows that this is the API, if a server may have no list of models.
    probe_path = ""

    def base_path(self, configured: str) -> str:
        """The path that all others go after."""
        return configured

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def open(self, target: Target, setup: Setup) -> Request:
        raise NotImplementedError

    async def models(self, endpoint: Endpoint) -> list[str]:
        raise NotImplementedError

    async def report(self, endpoint: Endpoint, model: str) -> Report:
        """Asked once for each model, and given little time."""
        return Report()

    async def embed(self, endpoint: Endpoint, model: str, request: EmbedRequest) -> EmbedResponse:
        raise Rejected(f"{endpoint.account} makes no embeddings. Name another provider.")


def wire_for(name: str) -> Wire:
    module, kind = WIRES[name]
    wire: Wire = getattr(import_module(f"{__package__}.{module}"), kind)()
    return wire


def reasons(target: Target, setup: Setup) -> bool:
    effort = setup.options.reasoning_effort
    return effort != "none" if effort else target.quirks.reasons


def in_base64(image: pb.Image) -> str:
    return base64.b64encode(image.data).decode()


def as_url(image: pb.Image) -> str:
    return image.url or f"data:{image.media_type};base64,{in_base64(image)}"


def system_prompt(setup: Setup) -> str:
    return "\n\n".join(part for part in (setup.guidance, setup.instructions) if part.strip())


def _less(fields: Json, names: frozenset[str] | set[str]) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _merged(fields: Json, more: Mapping[str, Any]) -> Json:
    for name, value in more.items():
        ours = fields.get(name)
        if isinstance(ours, dict) and isinstance(value, dict):
            value = _merged(ours, value)
        elif ours and name in _LIMITS and not (isinstance(value, int) and 0 < value < ours):
            value = ours
        fields = fields | {name: value}
    return fields


def is_named(model: str, listed: str) -> bool:
    """Lists leave out aliases: a dated model without its date, or a tagged one without its tag."""
    undated, _, date = listed.rpartition("-")
    return listed in (model, f"{model}:latest", f"models/{model}", model.partition(":")[0]) or (
        undated == model and len(date) == 8 and date.isdecimal()
    )
