"""Reads a value that stands between two tags, and so has no escapes to say where it ends."""

import re
from typing import Literal

from remit_parser.cursor import Cursor, Marks, Reading, discard
from remit_parser.draft import UNCLOSED, Draft, Unreadable

# Whether a value's first and last line break belong to the markup.
Padding = Literal["never", "always", "if both"]

_CDATA_START, _CDATA_END = Marks("<![CDATA["), Marks("]]>")
_MOST_MENDED = 8  # Each missing tag has the rest of its call read again.


class Values:
    def __init__(
        self,
        tags: tuple[str, str],
        call: tuple[str, str],
        outer_closer: str,
        parts: Marks,
        padded: Padding,
    ) -> None:
        """`parts` are the tags that can follow a value."""
        (self._opener, self._closer), (self._call_opener, self._call_closer) = tags, call
        self._parts, self._padded, self._outer_closer = parts, padded, outer_closer
        self._tags = Marks(*tags, *(call if outer_closer else ()))
        self._outer = Marks(outer_closer or self._call_closer)
        self._next_call = Marks(self._call_opener, outer_closer.replace("/", ""), "<|")
        self._added = f"added {self._closer}"

    def read(self, cursor: Cursor, draft: Draft, indent: str) -> Reading[str]:
        """`indent` is that of the opening tag."""
        start = cursor.position
        yield from cursor.spaces()
        if (yield from cursor.take(_CDATA_START)):
            return (yield from self._cdata(cursor))
        value = yield from self._text(cursor, draft, start)
        laid_out = value.startswith(("\n", "\r\n")) and value.endswith(f"\n{indent}")
        if not (indent and laid_out) or self._padded == "never":
            return self.unpadded(value)
        draft.repairs.append("removed the indentation of the markup")
        lines = self.unpadded(value.removesuffix(indent)).split("\n")
        if not all(line.startswith(indent) for line in lines if line.strip()):
            return "\n".join(lines)  # Only the tags were indented.
        return (
            "\n".join(line.removeprefix(indent) for line in lines)
            if lines[1:]
            else lines[0].lstrip()
        )

    def unpadded(self, value: str) -> str:
        end = "\r\n" if value.startswith("\r\n") and value.endswith("\r\n") else "\n"
        both = len(value) > len(end) and value.startswith(end) and value.endswith(end)
        if self._padded == "always" or (both and self._padded == "if both"):
            return value.removeprefix(end).removesuffix(end)
        return value

    def _text(self, cursor: Cursor, draft: Draft, start: int) -> Reading[str]:
        depth = calls = 0  # A value can quote whole calls.
        next_key = 0  # Where another argument begins, if this one's closer proves to be missing.
        while tag := (yield from cursor.until(self._tags, discard)):
            at, starts_line = cursor.position - len(tag), not cursor.line_before(tag).strip()
            if tag == self._opener:
                depth += 1
                next_key = next_key or at * (starts_line and not calls)
            elif tag == self._closer and depth:
                depth -= 1
            elif tag == self._closer:
                yield from cursor.spaces()
                if (yield from cursor.sees(self._parts)):
                    return cursor.since(start)[: at - start]
            elif tag == self._call_opener or calls:
                calls += 1 if tag == self._call_opener else -1
            elif starts_line and (yield from self._ends_call(cursor, draft, bool(next_key))):
                mendable = next_key and draft.repairs.count(self._added) < _MOST_MENDED
                if draft.open_ended and not mendable:
                    return self._mended(cursor.since(start)[: at - start], draft)
                draft.open_ended = False
                cursor.rewind(next_key if mendable else at)
                return self._mended(cursor.since(start), draft)
        # The reply has ended. If it did so by closing this call, only one tag is missing.
        value, closed, rest = cursor.since(start).partition(self._call_closer)
        draft.open_ended = True
        if not (closed and re.fullmatch(r"(?:</[^<>\s]+>)?", rest.strip())):
            raise Unreadable(UNCLOSED)
        return self._mended(value, draft)

    def _ends_call(self, cursor: Cursor, draft: Draft, expected: bool) -> Reading[bool]:
        """Whether the call's closer, just read, is no part of the value."""
        start = cursor.position
        yield from cursor.spaces()
        wrapped = yield from cursor.take(self._outer)
        yield from cursor.spaces()
        draft.open_ended = not (yield from cursor.peek())
        followed = wrapped and (expected or (yield from cursor.sees(self._next_call)))
        cursor.rewind(start)
        return draft.open_ended or bool(followed)

    def _mended(self, text: str, draft: Draft) -> str:
        value, closer, rest = text.rpartition(f"\n{self._closer}")
        if closer and not rest.strip():  # It has its closer, and a tag that it only mentions.
            return value + "\n"
        if self._opener in text or self._closer in text:
            raise Unreadable(UNCLOSED)
        draft.repairs.append(self._added)
        # Where values are not padded, the line break before the next tag is layout.
        laid_out = self._outer_closer and not text.startswith(("\n", "\r\n"))
        return text.rstrip(" \t").removesuffix("\n") if laid_out else text

    def _cdata(self, cursor: Cursor) -> Reading[str]:
        pieces: list[str] = []
        while end := (yield from cursor.until(_CDATA_END, pieces.append)):
            end += yield from cursor.spaces()
            if (yield from cursor.sees(self._tags)) == self._closer:
                yield from cursor.take(self._tags)
                break
            pieces.append(end)
        return "".join(pieces)
