"""What every form of call has: its marks, a reader and a writer."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from remit_parser.cursor import Cursor, Reading
from remit_parser.draft import Draft


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    number: int = 0  # Its place in the reply.


class Form(ABC):
    openers: tuple[str, ...]
    closer: str
    # Around a value that has no escapes. A closer left over in the text means one ended too soon.
    value_opener = ""
    value_closer = ""

    @abstractmethod
    def read(self, cursor: Cursor) -> Reading[list[Draft] | None]:
        """Starts after an opener. Gives None when what follows is not of this form."""

    @abstractmethod
    def write(self, calls: Sequence[Call]) -> list[str]:
        """One block for each call, or one for all."""


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else as_json(value)
