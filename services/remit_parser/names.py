"""Finds the tool that a wrong name must have meant.

Likeness is no guide: `get_user` is more like `set_user` than `user_get`. So each rule here names
one kind of slip, none can change the verb, and a name that fits two tools fits none.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from remit_core.pb.model_pb2 import EFFECT_CHANGES_WORKSPACE, EFFECT_UNCONFINED, Tool
from remit_core.tool_names import SEPARATOR

LONGEST = 128

_AROUND = re.compile(r"^(?:functions?|tools?|default_api)[.:]|(?:\.call|:\d+|\(\)|<\|.*)$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")
_NAMESPACE = re.compile(r".*(?:\.|/|__)")
_SYNONYMS = {"fs": "file"}


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_READS = _set_of("get read list find search fetch query lookup show view describe calculate")
_ADDS = _set_of("create add")
_CHANGES = _set_of("write edit update set put patch open save copy")
_CANNOT_BE_UNDONE = _set_of(
    "delete remove drop destroy erase purge clear reset kill stop cancel revoke close move rename "
    "send post pay buy sell transfer execute exec run deploy publish push merge"
)
_VERBS = _READS | _ADDS | _CHANGES | _CANNOT_BE_UNDONE
_LISTS = _set_of("list find search query")
_FILLERS = _set_of("current the")
# With or without one of these, a name means another thing.
_DECISIVE = _set_of("all not no draft test dry fake mock preview temp to from by and or")
_VOWELS = _set_of("a e i o u")
_IDENTIFIER = re.compile(r'"([\w-]++)"')
_CHOSEN = re.compile(r"""["']([\w-]++)["']\s*+:\s*+["']?[tT]rue|:\s*+["']([\w-]++)["']""")


class Match(NamedTuple):
    tool: Tool
    dropped: str = ""  # A word of the written name that the tool's lacks.
    added: str = ""  # The reverse.

    def loses_nothing(self, arguments: object) -> bool:
        """`create_private_repo` is `create_repo` only if the repository will be private."""
        if not self.dropped:
            return True
        chosen = ("".join(found) for found in _CHOSEN.findall(_spelt(arguments)))
        if any(_gist(choice) == self.dropped for choice in chosen):
            return True
        options = words(" ".join(_IDENTIFIER.findall(self.tool.input_schema)))
        described = words(f"{self.tool.description} {self.tool.input_schema}")
        return self.dropped in described and self.dropped not in options  # An option not taken.


class _Name(NamedTuple):
    words: tuple[str, ...]
    verbs: tuple[str, ...]
    nouns: tuple[str, ...]  # All the other words.


def trimmed(name: str) -> str:
    """Without what a chat template puts around a name."""
    return _AROUND.sub("", name.strip()) if len(name) <= LONGEST else name


def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def spelling(name: str) -> str:
    """The same for `maxResults`, `max-results` and `MAX_RESULTS`."""
    return "".join(words(name))


def nearest(written: str, names: list[str]) -> list[str]:
    """Those that share the most words with it come first."""
    wanted = set(words(written[:LONGEST]))
    return sorted(names, key=lambda name: -len(wanted.intersection(_analysed(name).words)))


class Resolver:
    def __init__(self, tools: dict[str, Tool]) -> None:
        self._tools = tools

    def resolve(self, written: str) -> Match | None:
        written = trimmed(written)
        if len(written) > LONGEST or not (name := _analysed(written)).words:
            return None
        letters = "".join(name.words)
        tools = self._tools.items()
        found = [Match(tool) for told, tool in tools if "".join(_analysed(told).words) == letters]
        # ORIGIN__NAME says which tool is meant, though it may not be on offer.
        if not found and SEPARATOR not in written:
            found = [match for told, tool in tools if (match := _slip(name, told, tool))]
        # A tool with a word that matters is never chosen, but it does leave the name in doubt.
        return found[0] if len(found) == 1 and found[0].added in ("", *_FILLERS) else None


def _spelt(arguments: object) -> str:
    try:
        return arguments if isinstance(arguments, str) else repr(arguments)
    except (RecursionError, ValueError):
        return ""


def _gist(choice: str) -> str:
    return spelling(choice).removeprefix("is") if words(choice)[:1] == ("is",) else spelling(choice)


@lru_cache(4096)
def _analysed(name: str) -> _Name:
    found = words(name)
    verbs = tuple(word for word in found if word in _VERBS)
    return _Name(found, verbs, tuple(_SYNONYMS.get(w, w) for w in found if w not in _VERBS))


def _slip(written: _Name, told: str, tool: Tool) -> Match | None:
    real = _analysed(told)
    if written.words == _analysed(_NAMESPACE.sub("", tool.name)).words:
        return Match(tool)
    if written.verbs == real.verbs and written.nouns == real.nouns:
        return Match(tool)  # Only the verb has moved.
    verbs = set(real.verbs)
    if not verbs or verbs & _CANNOT_BE_UNDONE:
        return None  # With no verb that is known, any word may be the verb.
    if _has_typo(written.words, real.words):
        return Match(tool)
    if written.verbs != real.verbs:
        return None
    reads = verbs <= _READS and tool.effect not in (EFFECT_CHANGES_WORKSPACE, EFFECT_UNCONFINED)
    if reads and verbs <= _LISTS and _singular(written.nouns) == _singular(real.nouns):
        return Match(tool)
    if reads and _narrows(real.nouns, written.nouns):
        return Match(tool, added=real.nouns[0])
    if (reads or verbs <= _ADDS) and _narrows(written.nouns, real.nouns):
        return Match(tool, dropped="" if written.nouns[0] in _FILLERS else written.nouns[0])
    return None


def _singular(nouns: tuple[str, ...]) -> list[str]:
    return [noun.removesuffix("s") for noun in nouns]


def _narrows(longer: tuple[str, ...], shorter: tuple[str, ...]) -> bool:
    """A markdown widget is a widget, but a user avatar is no user."""
    return bool(shorter) and longer[1:] == shorter and longer[0] not in _DECISIVE


def _has_typo(written: tuple[str, ...], real: tuple[str, ...]) -> bool:
    """One letter doubled or swapped, or one of a pair dropped, in a verb or a long word.

    Any other change often makes another word: `contact` is no `contract`, nor `trial` a `trail`.
    """
    if len(written) != len(real):
        return False
    differing = [pair for pair in zip(written, real, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    [(typo, word)] = differing
    if typo in _VERBS or len(word) < (4 if word in _VERBS else 6) or not word.isalpha():
        return False
    return any(
        typo == word[: at + 1] + word[at:]
        or (typo == word[:at] + word[at + 1 :] and _is_paired(word, at))
        or typo == word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        for at in range(1, len(word) - 1)
    )


def _is_paired(word: str, at: int) -> bool:
    letter, beside = word[at], {word[at - 1], word[at + 1]}
    return letter in beside or (letter in _VOWELS and bool(beside & _VOWELS))
