"""Frames over core NATS, encrypted so that only the cluster's services can read or write them."""

from collections.abc import Awaitable, Callable
from hashlib import sha256

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription

from remit_core.cipher import Cipher
from remit_core.cluster.blobs import ObjectBlobs
from remit_core.cluster.jetstream import explained
from remit_core.errors import Damaged, Unauthenticated
from remit_core.pb.bus_pb2 import Frame

PARCEL_SECONDS = 120
# Room for the subjects. Going over the broker's limit closes the connection for good.
MARGIN_BYTES = 8192


class Wire:
    def __init__(self, nats: Client, cipher: Cipher, parcels: ObjectBlobs) -> None:
        self.nats = nats
        self._cipher = cipher
        self._parcels = parcels
        self._groups: dict[str, Subscription] = {}

    @classmethod
    async def open(cls, nats: Client, service_key: str) -> "Wire":
        cipher = Cipher(sha256(f"frames {service_key}".encode()).digest())
        parcels = await ObjectBlobs.open(nats.jetstream(), "REMIT_PARCELS", PARCEL_SECONDS)
        return cls(nats, cipher, parcels)

    async def send(self, subject: str, frame: Frame, reply: str = "") -> None:
        route = f"{subject} {reply}"
        data = self._cipher.encrypt(frame.SerializeToString(), route)
        if len(data) > self.nats.max_payload - MARGIN_BYTES:
            frame = Frame(parcel=await self._parcels.put(data))
            data = self._cipher.encrypt(frame.SerializeToString(), route)
        with explained():
            await self.nats.publish(subject, data, reply)

    async def read(self, message: Msg) -> Frame:
        route = f"{message.subject} {message.reply}"
        try:
            frame = Frame.FromString(self._cipher.decrypt(message.data, route))
        except Damaged:
            raise Unauthenticated(
                "Two services have different keys. Give them all the same REMIT_SERVICE_KEY."
            ) from None
        if frame.parcel:
            data = await self._parcels.get(frame.parcel)
            return Frame.FromString(self._cipher.decrypt(data, route))
        return frame

    async def listen(
        self, subject: str, receive: Callable[[Msg], Awaitable[None]], group: str = ""
    ) -> Subscription:
        """Whatever is sent after this returns is heard. Messages arrive one at a time."""
        with explained():
            subscription = await self.nats.subscribe(subject, group, receive)
            await self.nats.flush()
        if group:
            self._groups[subject] = subscription
        return subscription

    async def leave_group(self, subject: str) -> None:
        """What the broker has handed over by now is still heard."""
        if subscription := self._groups.pop(subject, None):
            with explained():
                await subscription.drain()  # type: ignore[no-untyped-call]
