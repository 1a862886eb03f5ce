"""One request to one route: within the budgets, counted, and read as it comes."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from time import monotonic

from remit_core.pb.model_pb2 import Message, Notice, Usage
from remit_core.pb.router_pb2 import ConverseResponse, Payer
from remit_router.contexts import Context
from remit_router.model import Setback
from remit_router.replies import Replies, Writing
from remit_router.routing.balance import Balance
from remit_router.speaker import Speaker
from remit_router.spending.charges import LEAST_TOKEN_LIMIT, USUAL_TOKEN_LIMIT, Charge, Spending
from remit_router.spending.prices import Prices

USUAL_BYTES_PER_TOKEN = 4
# Budgets reckon with dense text, such as digits.
FEWEST_BYTES_PER_TOKEN = 2

TOOLS_DROPPED = (
    "By its count of tokens, the server of {0.name} leaves out the tools, so from now on they go "
    'in the prompt. Set tools = "prompt" or "native" in [providers.{0.provider_name}] to settle it.'
)


@dataclass(slots=True)
class Try:
    speaker: Speaker
    context: Context
    aside: Sequence[Message]
    payer: Payer
    aloud: bool
    writing: Writing


class Tries:
    def __init__(self, spending: Spending, prices: Prices, balance: Balance) -> None:
        self._spending = spending
        self._prices = prices
        self._balance = balance

    async def make(self, one: Try, replies: Replies) -> AsyncGenerator[ConverseResponse]:
        """Leaves the reply in its writing, or raises `Setback`."""
        speaker, route, writing = one.speaker, one.speaker.route, one.writing
        charge, usage = self._spending.charge(one.payer, route), None
        self._balance.in_flight[route.provider_name] += 1
        try:
            history = await speaker.history(one.context, one.aside)
            await replies.begin(speaker, one.context)
            limit, began = await _token_limit(charge, one), monotonic()
            usage = Usage()  # From here on the provider may charge.
            async with aclosing(speaker.model.generate(history, limit)) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Notice):
                        yield ConverseResponse(notice=piece)
                        continue
                    if not writing.begun:
                        writing.begun = True
                        self._balance.note_latency(route, monotonic() - began)
                    delta = await replies.read(piece, writing)
                    said = bool(delta.text or delta.reasoning or delta.retracts)
                    if one.aloud and (said or (piece.unread and piece.end is None)):
                        writing.shown |= said
                        yield ConverseResponse(delta=delta, unread=piece.unread)
                    elif piece.unread:
                        writing.unread.append(piece.unread)
            assert writing.reply
            usage, listing = writing.reply.usage, await self._prices.listing(route)
            writing.reply.context_window = speaker.traits.window or listing.window
        except Setback:
            usage = usage if writing.begun else None
            raise
        finally:
            self._balance.in_flight[route.provider_name] -= 1
            charge.settle(usage and _counted(usage, one))
        if _tools_were_dropped(usage, one):
            route.habits.needs_tools_in_prompt = True
            yield ConverseResponse(notice=Notice(text=TOOLS_DROPPED.format(route)))


async def _token_limit(charge: Charge, one: Try) -> int:
    asked, window = one.context.setup.max_output_tokens, one.speaker.traits.window
    if not charge.is_capped:
        return asked
    size = one.context.prompt_bytes + sum(message.ByteSize() for message in one.aside)
    most_input = size // FEWEST_BYTES_PER_TOKEN
    # Some servers refuse a limit that would not fit in the window beside the prompt.
    fitting = max(window - most_input, window // 8, LEAST_TOKEN_LIMIT) if window else 2**31
    return await charge.reserve(most_input, asked or min(USUAL_TOKEN_LIMIT, fitting)) or asked


def _counted(usage: Usage, one: Try) -> Usage:
    """With estimates, if the provider gave no counts or the reply was cut short."""
    if not (usage.input_tokens or usage.output_tokens):
        usage.input_tokens = one.context.prompt_bytes // USUAL_BYTES_PER_TOKEN
        usage.output_tokens = -(-one.writing.characters // USUAL_BYTES_PER_TOKEN)
        usage.estimated = True
    return usage


def _tools_were_dropped(usage: Usage, one: Try) -> bool:
    route, tools = one.speaker.route, one.context.setup.tools
    if route.habits.has_called_natively or route.habits.needs_tools_in_prompt or not tools:
        return False
    if route.section.tools != "auto" or route.provider.vendor or any(one.speaker.manner):
        return False
    size = sum(tool.ByteSize() for tool in tools)
    return route.habits.shows_dropped_tools(usage.input_tokens, one.context.prompt_bytes, size)
