"""Gets the replies of one stream: from some route, and mended where asking again helps."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from remit_core import contracts
from remit_core.errors import Failed
from remit_core.pb.model_pb2 import Delta, Notice, Reply
from remit_core.pb.router_pb2 import ConverseResponse, Payer, Setup
from remit_core.usage import BYTES_PER_TOKEN, add_usage
from remit_router import corrections
from remit_router.contexts import Context
from remit_router.corrections import Correction, Corrections
from remit_router.model import Setback, Trouble
from remit_router.replies import Replies, Writing
from remit_router.routing.balance import Balance
from remit_router.routing.failover import AGENTS_PATIENCE, CLIENTS_PATIENCE, NO_PATIENCE, Failover
from remit_router.routing.health import Health
from remit_router.routing.routes import Route, Target
from remit_router.speaker import Manner, Speaker, usual_manner
from remit_router.tries import Ask, Tries

MOST_ADAPTATIONS = 6  # In one call.

Responses = AsyncGenerator[ConverseResponse]


class Turn:
    def __init__(
        self,
        parser: contracts.Parser,
        replies: Replies,
        tries: Tries,
        balance: Balance,
        health: Health,
    ) -> None:
        self._parser = parser
        self._replies = replies
        self._tries = tries
        self._balance = balance
        self._health = health
        self._corrections = Corrections()
        self._speaker: Speaker | None = None

    async def answer(self, target: Target, context: Context, payer: Payer) -> Responses:
        ask = Ask(context, payer, self._corrections.reminder(context))
        ask.aloud = not context.setup.options.unstreamed
        async with aclosing(self._obtain(ask, await self._failover(target, context))) as responses:
            async for response in responses:
                yield response
        async with aclosing(self._mended(ask)) as responses:
            async for response in responses:
                yield response

    async def _obtain(
        self, ask: Ask, failover: Failover, manner: Manner | None = None
    ) -> Responses:
        """Leaves the reply in the ask's writing."""
        setup, adaptations = ask.context.setup, 0
        while True:
            async for notice in failover.choose():
                yield ConverseResponse(notice=notice)
            route, ask.writing = failover.route, Writing()
            try:
                speaker = await self._open(route, setup, manner or await usual_manner(route, setup))
                async with aclosing(self._tries.make(ask, speaker, self._replies)) as responses:
                    async for response in responses:
                        yield response
            except Setback as setback:
                adaptations += 1
                if (
                    adaptations <= MOST_ADAPTATIONS
                    and not ask.writing.shown
                    and _adapts(setback, speaker)
                ):
                    self._speaker = None
                else:
                    await failover.failed(setback, shown=ask.writing.shown)
            except Failed as error:
                if ask.writing.shown:
                    raise
                failover.rule_out(error)
            else:
                await self._health.succeeded(route)
                return

    async def _failover(self, target: Target, context: Context) -> Failover:
        routes, speaker = target.routes, self._speaker
        if speaker and speaker.route in routes:
            # A turn stays where it is, with the provider's prompt cache and its signed reasoning.
            routes = sorted(routes, key=lambda route: route is not speaker.route)
        elif target.pool:
            tokens = context.prompt_bytes // BYTES_PER_TOKEN
            routes = await self._balance.ordered(target, tokens)
        patience = CLIENTS_PATIENCE if context.setup.HasField("client") else AGENTS_PATIENCE
        return Failover(routes, target.pool, self._health, patience)

    async def _open(self, route: Route, setup: Setup, manner: Manner) -> Speaker:
        known = self._speaker
        if not (known and known.route is route and known.setup is setup and known.manner == manner):
            self._speaker = known = await Speaker.open(route, setup, manner, self._parser)
        return known

    async def _mended(self, first: Ask) -> Responses:
        """Ends with the reply. What has been shown of it stays."""
        ask, reply, speaker = first, first.writing.reply, self._speaker
        assert reply and speaker
        shown = reply.text if first.aloud else ""
        if first.aside:
            reply.corrections.append(corrections.REMINDED)
        while correction := self._corrections.after(reply, ask.writing.native_calls, speaker):
            again = Ask(ask.context, ask.payer, [*ask.aside, *correction.aside])
            once = Failover([speaker.route], None, self._health, NO_PATIENCE)
            try:
                async for _ in self._obtain(again, once, correction.manner):
                    pass
            except Failed as error:
                text = f"The model was asked again, as {correction.flaw}, in vain. {error}"
                yield ConverseResponse(notice=Notice(text=text))
                break
            ask, speaker = again, self._speaker or speaker
            reply = _in_place_of(reply, ask.writing, correction, speaker)
        if forbidden := corrections.has_forbidden_calls(reply, ask.context.setup):
            reply.ClearField("calls")
        if corrections.is_silent(reply) or (forbidden and not reply.text.strip()):
            reply.text = corrections.SILENCE
        if first.aloud and reply.text != shown:
            more = _continuation(shown, reply)
            reply.text = shown + more
            if more:
                yield ConverseResponse(delta=Delta(text=more))
        if first.aloud and ask is not first:
            # A later try was not streamed, so its frames would lack the text that they are about.
            unread = first.writing.take_unread() if first.writing.shown else b""
        else:
            unread = ask.writing.take_unread()
        # Only now, with the model let go of: the caller may take long to come back for more.
        yield ConverseResponse(reply=reply, prefix=ask.context.prefix, unread=unread)


def _adapts(setback: Setback, speaker: Speaker) -> bool:
    route = speaker.route
    if setback.trouble is Trouble.TOOLS_REFUSED and route.section.tools == "auto":
        route.habits.needs_tools_in_prompt = True
        return not speaker.manner.tools_in_prompt
    return setback.trouble is Trouble.ADAPTED


def _in_place_of(
    flawed: Reply, writing: Writing, correction: Correction, speaker: Speaker
) -> Reply:
    reply = writing.reply
    assert reply
    add_usage(reply.usage, flawed.usage)
    reply.corrections.extend([*flawed.corrections, correction.flaw])
    reply.invented_results |= flawed.invented_results
    unstreamed = correction.flaw == corrections.LOST_ARGUMENTS
    if (
        unstreamed
        and reply.calls
        and not corrections.lacks_arguments(writing.native_calls, speaker)
    ):
        speaker.route.habits.note_lost_arguments()
    return reply


def _continuation(shown: str, reply: Reply) -> str:
    """What is worth adding of a second try's text. A second preamble to a call is not."""
    if not shown.strip():
        return reply.text
    if reply.calls or reply.text.strip() in ("", shown.strip()):
        return ""
    return f"\n\n{reply.text}"
