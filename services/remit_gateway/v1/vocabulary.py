from collections.abc import Collection, Mapping
from typing import NamedTuple

from remit_core.pb.router_pb2 import Client
from remit_gateway.json_format import Json
from remit_gateway.v1.fields import encoded, without
from remit_gateway.v1.history import keep_native


class Vocabulary(NamedTuple):
    """The fields of one kind of request. Any provider gets those that are not named here."""

    wire: str
    read: Collection[str]  # Remit says them anew, in the provider's format.
    own: Collection[str]  # They mean nothing in another format.
    essential: Mapping[str, str]  # As `own`, with what would be lost without each.

    def pass_on(self, body: Json, client: Client, more: Json) -> None:
        client.native.wire = self.wire
        if not (left := without(body, self.read)) and not more:
            return
        native = {k: v for k, v in left.items() if k in self.own or k in self.essential}
        if unknown := without(left, native):
            client.unknown_fields = encoded(unknown)
        native |= more
        lost = (what for name, what in self.essential.items() if native.get(name, []) != [])
        keep_native(client.native, self.wire, native, next(lost, ""))
