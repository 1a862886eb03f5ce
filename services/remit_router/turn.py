"""Gets the replies of one stream: from some route, and mended where asking again helps."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from remit_core import contracts
from remit_core.errors import Failed
from remit_core.pb.model_pb2 import Delta, Notice, Reply
from remit_core.pb.router_pb2 import ConverseResponse, Payer, Setup
from remit_core.usage import add_usage
from remit_router import corrections
from remit_router.contexts import Context
from remit_router.corrections import Correction, Corrections
from remit_router.model import Setback, Trouble
from remit_router.replies import Replies, Writing
from remit_router.routing.balance import Balance
from remit_router.routing.failover import AGENTS_PATIENCE, CLIENTS_PATIENCE, Failover
from remit_router.routing.health import Health
from remit_router.routing.routes import Route, Target
from remit_router.speaker import Manner, Speaker, usual_manner
from remit_router.tries import USUAL_BYTES_PER_TOKEN, Tries, Try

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
        setup, reminder = context.setup, self._corrections.reminder(context)
        failover, adaptations = await self._failover(target, context), 0
        while True:
            async for notice in failover.choose():
                yield ConverseResponse(notice=notice)
            route = failover.route
            speaker = await self._open(route, setup, await usual_manner(route, setup))
            one = Try(speaker, context, reminder, payer, not setup.options.unstreamed, Writing())
            try:
                async with aclosing(self._tries.make(one, self._replies)) as responses:
                    async for response in responses:
                        yield response
                break
            except Setback as setback:
                adaptations += 1
                if adaptations <= MOST_ADAPTATIONS and self._adapts_to(setback, one):
                    self._speaker = None
                else:
                    await failover.failed(setback, shown=one.writing.shown)
        await self._health.succeeded(route)
        async with aclosing(self._mended(one)) as responses:
            async for response in responses:
                yield response

    async def _failover(self, target: Target, context: Context) -> Failover:
        routes, speaker = target.routes, self._speaker
        if speaker and speaker.route in routes:
            # A turn stays where it is, with the provider's prompt cache and its signed reasoning.
            routes = sorted(routes, key=lambda route: route is not speaker.route)
        elif target.pool:
            tokens = context.prompt_bytes // USUAL_BYTES_PER_TOKEN
            routes = await self._balance.ordered(target, tokens)
        patience = CLIENTS_PATIENCE if context.setup.HasField("client") else AGENTS_PATIENCE
        return Failover(routes, target.pool, self._health, patience)

    async def _open(self, route: Route, setup: Setup, manner: Manner) -> Speaker:
        known = self._speaker
        if not (known and known.route is route and known.setup is setup and known.manner == manner):
            self._speaker = known = await Speaker.open(route, setup, manner, self._parser)
        return known

    def _adapts_to(self, setback: Setback, one: Try) -> bool:
        route = one.speaker.route
        if setback.trouble is Trouble.TOOLS_REFUSED and route.section.tools == "auto":
            route.habits.needs_tools_in_prompt = True
            return not one.speaker.manner.tools_in_prompt
        return setback.trouble is Trouble.ADAPTED and not one.writing.shown

    async def _mended(self, one: Try) -> Responses:
        """Ends with the reply. What has been shown of it stays."""
        reply, writing, first = one.writing.reply, one.writing, one
        assert reply
        shown = reply.text if first.aloud else ""
        if first.aside:
            reply.corrections.append(corrections.REMINDED)
        while correction := self._corrections.after(reply, writing.native_calls, one.speaker):
            try:
                speaker = await self._open(one.speaker.route, one.context.setup, correction.manner)
                aside = [*one.aside, *correction.aside]
                one = Try(speaker, one.context, aside, one.payer, False, Writing())
                async for _ in self._tries.make(one, self._replies):
                    pass
            except (Setback, Failed) as error:
                said = error.summary if isinstance(error, Setback) else error
                text = f"The model was asked again, as {correction.flaw}, in vain. {said}"
                yield ConverseResponse(notice=Notice(text=text))
                break
            writing = one.writing
            reply = _in_place_of(reply, writing, correction, speaker)
        if forbidden := corrections.has_forbidden_calls(reply, one.context.setup):
            reply.ClearField("calls")
        if corrections.is_silent(reply) or (forbidden and not reply.text.strip()):
            reply.text = corrections.SILENCE
        if first.aloud and reply.text != shown:
            more = _continuation(shown, reply)
            reply.text = shown + more
            if more:
                yield ConverseResponse(delta=Delta(text=more))
        # Only now, with the model let go of: the caller may take long to come back for more.
        yield ConverseResponse(reply=reply, prefix=one.context.prefix, unread=writing.all_unread)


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
