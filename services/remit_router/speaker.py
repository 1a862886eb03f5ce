"""A route's model, opened for one setup, with the tools and messages in a form that it takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from remit_core import contracts
from remit_core.pb.model_pb2 import Message
from remit_core.pb.parser_pb2 import RenderRequest
from remit_core.pb.router_pb2 import TOOL_CHOICE_NONE, TOOL_CHOICE_REQUIRED, Setup
from remit_router.aliases import aliases_for, under_aliases
from remit_router.contexts import Context, Encoded
from remit_router.history import result_text
from remit_router.model import History, Model, Traits
from remit_router.routing.routes import Route


class Manner(NamedTuple):
    """How a request departs from its setup."""

    tools_in_prompt: bool = False
    without_tools: bool = False
    unstreamed: bool = False


async def usual_manner(route: Route, setup: Setup) -> Manner:
    habits, told = route.habits, route.section.tools
    in_prompt = told == "prompt"
    if told == "auto":
        takes_tools = (await route.provider.traits(route.model)).takes_tools
        in_prompt = habits.needs_tools_in_prompt or not takes_tools
    return Manner(in_prompt, unstreamed=bool(setup.tools) and habits.loses_streamed_arguments)


@dataclass(slots=True)
class Speaker:
    route: Route
    setup: Setup
    manner: Manner
    model: Model
    traits: Traits
    aliases: dict[str, str]
    parser: contracts.Parser

    @classmethod
    async def open(
        cls, route: Route, setup: Setup, manner: Manner, parser: contracts.Parser
    ) -> "Speaker":
        aliases = aliases_for(setup.tools) if setup.HasField("client") else {}
        sent = setup
        if aliases or any(manner) or setup.model != route.name:
            sent = await _adjusted(setup, manner, aliases, parser)
            sent.model = route.name
        traits = await route.provider.traits(route.model)
        model = await route.provider.open(route.model, sent)
        return cls(route, setup, manner, model, traits, aliases, parser)

    async def history(self, context: Context, aside: Sequence[Message]) -> History:
        """`aside` follows the context in this one request."""
        encoding = (self.route, self.model.encoding, self.manner.tools_in_prompt)
        encoded = context.encoded
        if not encoded or encoded.encoding != encoding:
            encoded = Encoded(encoding, History(), None)
        history = encoded.history
        if encoded.through is not context.newest:
            new = [*context.latest(after=encoded.through)][::-1]
            history = await self._extended(history, new)
            context.encoded = Encoded(encoding, history, context.newest)
        return await self._extended(history, aside) if aside else history

    async def _extended(self, history: History, messages: Sequence[Message]) -> History:
        if self.aliases:
            messages = [under_aliases(message, self.aliases) for message in messages]
        if self.manner.tools_in_prompt and any(message.reply.calls for message in messages):
            request = RenderRequest(messages=messages, dialect=self.route.habits.dialect)
            for message in request.messages:
                if message.HasField("result"):
                    message.result.text = result_text(message.result)
                for call in message.reply.calls if message.reply.model != self.model.name else ():
                    call.dialect = ""  # It was another model's.
            messages = (await self.parser.render(request)).messages
        return self.model.extend(history, messages)


async def _adjusted(
    original: Setup, manner: Manner, aliases: dict[str, str], parser: contracts.Parser
) -> Setup:
    setup = Setup()
    setup.CopyFrom(original)
    options = setup.options
    for tool in setup.tools if aliases else ():
        tool.name = aliases.get(tool.name, tool.name)
    options.required_tool = aliases.get(options.required_tool, options.required_tool)
    options.unstreamed |= manner.unstreamed
    if manner.tools_in_prompt and setup.tools and options.tool_choice != TOOL_CHOICE_NONE:
        description = (await parser.render(RenderRequest(tools=setup.tools))).description
        if options.tool_choice == TOOL_CHOICE_REQUIRED:
            description += f"\nYou must now call {options.required_tool or 'one of these tools'}."
        setup.guidance = f"{setup.guidance}\n\n{description}".lstrip()
    if manner.tools_in_prompt or manner.without_tools:
        setup.ClearField("tools")
        for name in ("tool_choice", "required_tool", "parallel_calls"):
            options.ClearField(name)
    return setup
