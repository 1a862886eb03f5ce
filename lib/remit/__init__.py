"""Remit: a self-hosted agent runtime that you can leave alone."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from remit.client import Remit

__all__ = ["Remit"]


def __getattr__(name: str) -> object:
    # The command line imports this package, and must not wait for the runtime to print its help.
    if name not in __all__:
        raise AttributeError(name)
    from remit.client import Remit

    return Remit
