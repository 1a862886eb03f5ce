import socket

from remit_core.errors import Failed
from remit_core.settings import split_address


def bind(address: str, setting: str) -> socket.socket:
    """A listening socket. `setting` is the key that would change the address."""
    host, port = split_address(address)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError:
        raise Failed.to_listen(address, setting) from None
