"""One request to one route: within the budgets, counted, and read as it comes."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from math import ceil
from time import monotonic

from remit_core.errors import Rejected
from remit_core.pb.model_pb2 import Message, Notice, Usage
from remit_core.pb.router_pb2 import ConverseResponse, Payer
from remit_core.usage import BYTES_PER_TOKEN
from remit_router.contexts import Context
from remit_router.model import Piece, Setback
from remit_router.replies import Replies, Writing
from remit_router.routing.balance import Balance
from remit_router.speaker import Speaker
from remit_router.spending.charges import (
    AMPLE_TOKEN_LIMIT,
    LEAST_TOKEN_LIMIT,
    USUAL_TOKEN_LIMIT,
    Charge,
    Need,
    Spending,
)
from remit_router.spending.prices import Prices

# Budgets reckon with dense text, such as digits.
FEWEST_BYTES_PER_TOKEN = 2
# What a model is taken to have written of an unstreamed reply that was given up.
UNSEEN_TOKENS_A_SECOND = 200

OPENING_FRAMES = 3
# A client's fields with which some provider writes more than its limit.
_MORE_OUTPUT = re.compile(
    rb'"(n|best_of|candidate_?count|n(?:um)?_predict|max_?\w*tokens)":', re.IGNORECASE
)

TOOLS_DROPPED = (
    "By its count of tokens, the server of {0.name} leaves out the tools, so from now on they go "
    'in the prompt. Set tools = "prompt" or "native" in [providers.{0.provider_name}] to settle it.'
)


@dataclass(slots=True)
class Ask:
    context: Context
    payer: Payer
    aside: Sequence[Message]  # It follows the context in this request alone.
    aloud: bool = False
    writing: Writing = field(default_factory=Writing)  # The latest try's.


class Tries:
    def __init__(self, spending: Spending, prices: Prices, balance: Balance) -> None:
        self._spending = spending
        self._prices = prices
        self._balance = balance

    async def make(
        self, ask: Ask, speaker: Speaker, replies: Replies
    ) -> AsyncGenerator[ConverseResponse]:
        """Leaves the reply in its writing, or raises `Setback`."""
        route, writing = speaker.route, ask.writing
        charge, usage = self._spending.charge(ask.payer, route), None
        self._balance.in_flight[route.provider_name] += 1
        try:
            history = await speaker.history(ask.context, ask.aside)
            await replies.begin(speaker, ask.context)
            writing.token_limit = await _token_limit(charge, ask, speaker)
            writing.asked_at = monotonic()
            usage = Usage()  # From here on the provider may charge.
            async with aclosing(speaker.model.generate(history, writing.token_limit)) as pieces:
                async for piece in pieces:
                    if isinstance(piece, Notice):
                        yield ConverseResponse(notice=piece)
                        continue
                    if not writing.begun:
                        writing.begun = True
                        self._balance.note_latency(route, monotonic() - writing.asked_at)
                    delta = await replies.read(piece, writing)
                    said = delta.text or delta.reasoning or delta.retracts
                    if ask.aloud and (said or (piece.unread and _may_pass_on(piece, writing))):
                        writing.shown = True
                        if writing.unread:
                            yield ConverseResponse(delta={}, unread=writing.take_unread())
                        yield ConverseResponse(delta=delta, unread=piece.unread)
                    elif piece.unread:
                        writing.unread.append(piece.unread)
            assert writing.reply
            usage, listing = writing.reply.usage, await self._prices.listing(route)
            writing.reply.context_window = speaker.traits.window or listing.window
        except Setback as setback:
            usage = usage if writing.begun or setback.worked else None
            raise
        finally:
            self._balance.in_flight[route.provider_name] -= 1
            charge.settle(usage and _counted(usage, ask, speaker))
        if _tools_were_dropped(usage, ask, speaker):
            route.habits.needs_tools_in_prompt = True
            yield ConverseResponse(notice=Notice(text=TOOLS_DROPPED.format(route)))


async def _token_limit(charge: Charge, ask: Ask, speaker: Speaker) -> int:
    asked, window = ask.context.setup.max_output_tokens, speaker.traits.window
    if not charge.is_capped:
        return asked
    size = ask.context.prompt_bytes + sum(message.ByteSize() for message in ask.aside)
    most_input = size // FEWEST_BYTES_PER_TOKEN
    # Some servers refuse a limit that would not fit in the window beside the prompt.
    fitting = max(window - most_input, window // 8, LEAST_TOKEN_LIMIT) if window else 2**31
    wanted = asked or min(USUAL_TOKEN_LIMIT, fitting)
    limit = await charge.reserve(Need(most_input, wanted, asked or min(AMPLE_TOKEN_LIMIT, wanted)))
    if limit and (found := _MORE_OUTPUT.search(ask.context.setup.client.unknown_fields)):
        raise Rejected(f"A budget cannot be kept with the field {found[1].decode()}. Leave it out.")
    return limit or asked


def _may_pass_on(piece: Piece, writing: Writing) -> bool:
    """A stream's first frames say nothing, so they need not rule out another route."""
    return piece.end is None and (writing.shown or len(writing.unread) >= OPENING_FRAMES)


def _counted(usage: Usage, ask: Ask, speaker: Speaker) -> Usage:
    """With estimates, if the provider gave no counts or the reply was cut short."""
    if not (usage.input_tokens or usage.output_tokens):
        writing = ask.writing
        usage.input_tokens = ask.context.prompt_bytes // BYTES_PER_TOKEN
        written = (writing.characters + writing.call_characters) / BYTES_PER_TOKEN
        unstreamed = ask.context.setup.options.unstreamed or speaker.manner.unstreamed
        if unstreamed and not writing.begun:
            written = (monotonic() - writing.asked_at) * UNSEEN_TOKENS_A_SECOND
        usage.output_tokens = ceil(min(written, writing.token_limit or written))
        usage.estimated = True
    return usage


def _tools_were_dropped(usage: Usage, ask: Ask, speaker: Speaker) -> bool:
    route, tools = speaker.route, ask.context.setup.tools
    if route.habits.has_called_natively or route.habits.needs_tools_in_prompt or not tools:
        return False
    if route.section.tools != "auto" or route.provider.vendor or any(speaker.manner):
        return False
    if ask.context.setup.options.tool_choice:  # Remit itself may then have sent fewer.
        return False
    size = sum(tool.ByteSize() for tool in tools)
    return route.habits.shows_dropped_tools(usage.input_tokens, ask.context.prompt_bytes, size)
