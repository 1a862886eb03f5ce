"""Reads text that arrives in chunks as if it were all there.

A reader is a generator that yields when it needs more text. It never sees where a chunk ends, so
no reader's result can depend on that.
"""

import re
from collections.abc import Callable, Generator
from functools import cached_property
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Reading: TypeAlias = Generator[None, None, T]
Sink: TypeAlias = Callable[[str], object]

_BEFORE_A_MARK = 40
_LOOK_BEHIND = 100  # Enough for that, and for the longest mark.
_SPACES = re.compile(r"\s*")


class Marks:
    """Literal strings to look for. Most are never needed, so they are compiled on first use."""

    def __init__(self, *marks: str) -> None:
        self._marks = sorted(set(marks) - {""}, key=len, reverse=True)
        self.longest = len(self._marks[0])

    @cached_property
    def whole(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self._marks)))

    @cached_property
    def initial(self) -> re.Pattern[str]:
        return re.compile("|".join({re.escape(mark[0]) for mark in self._marks}))

    @cached_property
    def beginnings(self) -> set[str]:
        return {mark[:length] for mark in self._marks for length in range(len(mark))}


class Cursor:
    def __init__(self) -> None:
        self._past: list[str] = []  # Set aside, so that a new chunk copies little.
        self._offset = 0  # The length of the past.
        self._text = ""
        self._at = 0
        self._ended = False

    def feed(self, chunk: str) -> None:
        if self._at > 4 * _LOOK_BEHIND:
            done = self._at - _LOOK_BEHIND
            self._past.append(self._text[:done])
            self._text = self._text[done:]
            self._offset += done
            self._at = _LOOK_BEHIND
        self._text += chunk

    def end(self) -> None:
        """From now on no reader waits."""
        self._ended = True

    @property
    def position(self) -> int:
        return self._offset + self._at

    def rewind(self, position: int) -> None:
        if not self._past or position - self._offset >= _LOOK_BEHIND:
            self._at = position - self._offset
            return
        pieces = [self._text]
        while self._past and (wanted := self._offset - position + _LOOK_BEHIND) > 0:
            piece = self._past.pop()
            if len(piece) > wanted:  # Or it would grow, and be copied, with every short rewind.
                self._past.append(piece[:-wanted])
            pieces.append(piece[-wanted:])
            self._offset -= len(pieces[-1])
        self._text = "".join(reversed(pieces))
        self._at = position - self._offset

    def since(self, position: int) -> str:
        """What has been read from there on."""
        length = self.position - position
        self.rewind(position)
        self._at += length
        return self._text[self._at - length : self._at]

    def line_before(self, mark: str) -> str:
        """The last few characters of the line, up to the mark that was just read."""
        start = self._at - len(mark)
        return self._text[max(0, start - _BEFORE_A_MARK) : start].rpartition("\n")[2]

    def until(self, marks: Marks, sink: Sink) -> Reading[str]:
        """Reads past the next mark and returns it, or "" at the end.

        What comes before goes to the sink as soon as it cannot be the beginning of a mark.
        """
        while True:
            found = marks.initial.search(self._text, self._at)
            stop = found.start() if found else len(self._text)
            if stop > self._at:
                sink(self._text[self._at : stop])
                self._at = stop
            if found:
                while not self._ended and self._ahead(marks.longest) in marks.beginnings:
                    yield
                if mark := marks.whole.match(self._text, self._at):
                    self._at = mark.end()
                    return mark[0]
                sink(self._text[self._at])
                self._at += 1
            elif self._ended:
                return ""
            else:
                yield

    def sees(self, marks: Marks) -> Reading[str]:
        """The mark that comes next, if one does, without reading it."""
        while not self._ended and self._ahead(marks.longest) in marks.beginnings:
            yield
        found = marks.whole.match(self._text, self._at)
        return found[0] if found else ""

    def take(self, marks: Marks) -> Reading[str]:
        mark = yield from self.sees(marks)
        self._at += len(mark)
        return mark

    def peek(self, length: int = 1) -> Reading[str]:
        while not self._ended and len(self._text) - self._at < length:
            yield
        return self._ahead(length)

    def run(self, characters: re.Pattern[str], sink: Sink) -> Reading[int]:
        """Reads as far as a pattern such as `x*` goes, and returns how far that was."""
        start = self.position
        while (yield from self.peek()):
            found = characters.match(self._text, self._at)
            if not found or not found[0]:
                break
            sink(found[0])
            self._at = found.end()
            if self._at < len(self._text):
                break
        return self.position - start

    def word(self, characters: re.Pattern[str]) -> Reading[str]:
        pieces: list[str] = []
        yield from self.run(characters, pieces.append)
        return "".join(pieces)

    def spaces(self) -> Reading[str]:
        following = self._ahead(1)
        return "" if following and not following.isspace() else (yield from self.word(_SPACES))

    def before(self, marks: Marks) -> Reading[tuple[str, str]]:
        """Reads up to the next mark. Gives what it read, and the mark or "" at the end."""
        pieces: list[str] = []
        mark = yield from self.until(marks, pieces.append)
        self._at -= len(mark)
        return "".join(pieces), mark

    def _ahead(self, length: int) -> str:
        return self._text[self._at : self._at + length]


def discard(text: str) -> None:
    """The sink for text that nobody needs."""
