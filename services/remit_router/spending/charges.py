"""One call's way through the budgets and into the ledger."""

import asyncio
from functools import lru_cache, partial
from math import inf
from operator import attrgetter
from typing import NamedTuple

from remit_core.clock import now_ms, today
from remit_core.ids import new_id
from remit_core.pb.model_pb2 import Usage
from remit_core.pb.router_pb2 import Fault, Payer
from remit_core.pb.routes_pb2 import BudgetState, Hold, Tally, UsageRow
from remit_core.settings import Settings
from remit_core.tables import usage_key
from remit_core.usage import budget_in_words
from remit_core.wording import amount
from remit_router.faults import Faulted
from remit_router.routing.routes import Route
from remit_router.spending.budgets import Cap, Period, caps
from remit_router.spending.ledger import Ledger
from remit_router.spending.prices import Prices

# A budget can hold only if a reply has some limit.
USUAL_TOKEN_LIMIT = 32_000
# Unless it asks for more, a call takes this many or half of what is left, whichever is more. So one
# that is killed does not take the whole budget with it.
AMPLE_TOKEN_LIMIT = 4096
# A reply that had less room than this would be paid for and be of no use.
LEAST_TOKEN_LIMIT = 256
# How long a call waits for others to give back what they hold and do not use.
WAIT_SECONDS = 30
POLL_SECONDS = 0.05
# Nobody waits for an older hold, as its router has most likely died. It still counts.
LIVE_HOLD_MS = 10 * 60_000


class Spending:
    def __init__(self, settings: Settings, ledger: Ledger, prices: Prices) -> None:
        self._caps = lru_cache(1024)(partial(caps, settings))
        self._ledger = ledger
        self._prices = prices

    def charge(self, payer: Payer, route: Route) -> "Charge":
        return Charge(payer, route, self._caps(tuple(payer.agents)), self._ledger, self._prices)


class Need(NamedTuple):
    input_tokens: int
    # Of output: the most that it asks for, and what is worth waiting for.
    wanted: int = 0
    ample: int = 0

    @property
    def least(self) -> int:
        return min(self.wanted, LEAST_TOKEN_LIMIT)


class _Room(NamedTuple):
    output_tokens: float
    others_in_progress: bool
    cap: Cap
    state: BudgetState


class Charge:
    """Call `settle` in the end, whatever happens."""

    def __init__(
        self, payer: Payer, route: Route, caps: list[Cap], ledger: Ledger, prices: Prices
    ) -> None:
        self._payer = payer
        self._route = route
        self._ledger = ledger
        self._prices = prices
        prices.known(route)  # Starts to load its price, if that is not known yet.
        self._keys: dict[Period, str] = {"per_day": today()}
        if payer.conversation:
            self._keys["per_conversation"] = usage_key(payer.conversation)
        self._caps = [cap for cap in caps if cap.period in self._keys]
        self._hold = ""

    @property
    def is_capped(self) -> bool:
        return bool(self._caps)

    async def reserve(self, need: Need) -> int | None:
        """Sets aside the most that the call can use, and gives the limit to put on its output.

        That is None if no budget bears on the call.
        """
        if not (caps := await self._binding_caps()):
            return None
        deadline = now_ms() + WAIT_SECONDS * 1000
        while True:
            self._hold, limit, patient = new_id(), need.wanted, now_ms() < deadline
            for period in dict.fromkeys(cap.period for cap in caps):
                own = [cap for cap in caps if cap.period == period]
                hold = partial(self._hold_in, own, need._replace(wanted=limit), patient)
                held = await self._ledger.amend(self._keys[period], hold)
                if isinstance(held, _Room):
                    break
                limit = held
            else:
                return limit
            self.settle(None)
            if not (patient and held.others_in_progress):
                raise self._refusal(held, need)
            await asyncio.sleep(POLL_SECONDS)

    def settle(self, usage: Usage | None) -> None:
        """Puts the cost in the usage, which is None if the provider did no work."""
        row = self._row(usage) if usage else None
        if row or self._hold:
            self._ledger.enter(self._keys.values(), row, self._hold)
        self._hold = ""

    async def _binding_caps(self) -> list[Cap]:
        price = (await self._prices.listing(self._route)).price
        for cap in self._caps:
            if cap.unit == "usd" and not price:
                raise Faulted(
                    Fault.KIND_BUDGET,
                    f"{cap.setting} cannot be kept, as the price of {self._route.name} is not "
                    f"known. Put it in [providers.{self._route.provider_name}.prices] in "
                    f'remit.toml, as "{self._route.model}" = {{ input = 3, output = 15 }}, in '
                    "dollars for a million tokens.",
                )
        return [cap for cap in self._caps if cap.amount(self._most(1000, 1000))]

    def _hold_in(self, caps: list[Cap], need: Need, patient: bool, tally: Tally) -> int | _Room:
        if not self._hold:  # The call was cancelled, and nothing would give this back.
            return 0
        tally.holds.pop(self._hold, None)  # A write can be made and yet be reported lost.
        room = min((self._room(cap, tally, need) for cap in caps), key=attrgetter("output_tokens"))
        # Others may soon give back enough, and then this reply need not be cut short.
        if room.output_tokens < (need.ample if patient and room.others_in_progress else need.least):
            return room
        share = max(room.output_tokens / 2, min(room.output_tokens, need.ample))
        limit = int(min(need.wanted, share))
        hold = Hold(most=self._most(need.input_tokens, limit), since=now_ms())
        tally.holds[self._hold].CopyFrom(hold)
        return limit

    def _room(self, cap: Cap, tally: Tally, need: Need) -> _Room:
        state = cap.state(tally)
        left = cap.limit - state.spent - state.held
        bare, most = (cap.amount(self._most(need.input_tokens, n)) for n in (0, need.wanted))
        tokens = (left - bare) / (most - bare) * need.wanted if most > bare else inf
        live = now_ms() - LIVE_HOLD_MS
        others = any(hold.since > live and cap.covers(hold.most) for hold in tally.holds.values())
        return _Room(tokens if left >= bare else -1, others, cap, state)

    def _refusal(self, room: _Room, need: Need) -> Faulted:
        cap, state = room.cap, room.state
        needed = amount(cap.amount(self._most(need.input_tokens, need.least)), cap.unit)
        then = "wait for midnight UTC" if cap.period == "per_day" else "start a new conversation"
        return Faulted(
            Fault.KIND_BUDGET,
            f"The budget does not cover another call to {self._route.name}, which needs at least "
            f"{needed} set aside: {budget_in_words(state)}. Raise {cap.setting} in remit.toml, "
            f"or {then}.",
        )

    def _most(self, input_tokens: int, output_tokens: int) -> UsageRow:
        return self._row(Usage(input_tokens=input_tokens, output_tokens=output_tokens))

    def _row(self, usage: Usage) -> UsageRow:
        listing = self._prices.known(self._route)
        if listing and listing.price and not usage.HasField("cost"):
            usage.cost = listing.price(usage)
        *outer, agent = self._payer.agents or [""]
        return UsageRow(
            agent=agent,
            for_agent=outer[0] if outer else "",
            model=self._route.name,
            purpose=self._payer.purpose,
            calls=1,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cost=usage.cost,
            unpriced_calls=int(not usage.HasField("cost")),
            estimated_calls=int(usage.estimated),
        )
