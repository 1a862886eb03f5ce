import hmac
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from remit_core.errors import Unauthenticated


def check_token(token: bytes, headers: Mapping[str, str], subprotocols: Iterable[str] = ()) -> None:
    """Anthropic's clients send it as a key, and a browser's WebSocket as a subprotocol."""
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    offers = [bearer if scheme.lower() == "bearer" else "", headers.get("x-api-key", "")]
    offers += (unquote(p.removeprefix("bearer.")) for p in subprotocols if p.startswith("bearer."))
    if not any(hmac.compare_digest(offer.encode(), token) for offer in offers if offer):
        raise Unauthenticated.token()
