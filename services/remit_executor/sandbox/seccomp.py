"""A seccomp filter that keeps a command from the host's sockets and keyrings.

Neither a network namespace nor Landlock stops a connection to a Unix socket that can be seen.
"""

import errno
import platform
import socket
import struct
from collections.abc import Iterable
from typing import NamedTuple


class Machine(NamedTuple):
    audit_arch: int
    socket: int
    socketpair: int
    keyring_calls: tuple[int, ...]


MACHINES = {
    "x86_64": Machine(0xC000003E, 41, 53, (248, 249, 250)),
    "aarch64": Machine(0xC00000B7, 198, 199, (217, 218, 219)),
}
_IO_URING_SETUP = 425  # A ring can open sockets without the system call.
_X32 = 0x40000000
_NUMBER, _ARCH, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06


def _step(code: int, value: int, skip_if: int = 0, skip_unless: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if, skip_unless, value)


_ALLOW, _DENY = _step(_RETURN, 0x7FFF0000), _step(_RETURN, 0x50000 | errno.EPERM)


def program(families: Iterable[int]) -> bytes:
    """Lets sockets of these families be made, and connected pairs."""
    machine = MACHINES[platform.machine()]
    # Unlike the other kinds, one of a datagram pair can send to any address.
    pairs = _only((socket.SOCK_STREAM, socket.SOCK_SEQPACKET))
    return b"".join(
        [
            _step(_LOAD, _ARCH) + _step(_IF_EQUAL, machine.audit_arch, skip_if=1) + _DENY,
            _step(_LOAD, _NUMBER) + _step(_IF_AT_LEAST, _X32, skip_unless=1) + _DENY,
            *(_when(call, _DENY) for call in (_IO_URING_SETUP, *machine.keyring_calls)),
            _when(machine.socket, _step(_LOAD, _FIRST_ARGUMENT) + _only(families)),
            _when(machine.socketpair, _step(_LOAD, _SECOND_ARGUMENT) + _step(_AND, 0xF) + pairs),
            _ALLOW,
        ]
    )


def _when(value: int, steps: bytes) -> bytes:
    return _step(_IF_EQUAL, value, skip_unless=len(steps) // len(_DENY)) + steps


def _only(values: Iterable[int]) -> bytes:
    return b"".join(_when(value, _ALLOW) for value in values) + _DENY
