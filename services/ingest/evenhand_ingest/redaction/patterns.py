"""Many large patterns at the cost of one pass, since most messages match none of them.

RE2 looks for any number of patterns at once, but has no lookarounds or backreferences. So it is
given a looser form of each, and Python's `re` runs only those whose looser form was found.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from string import ascii_lowercase
from typing import cast

import re2  # type: ignore[import-untyped]

from evenhand.transcript.memoising import remembering

_TOKEN = re.compile(
    r"(?P<repeat>\{(?P<least>\d+),(?P<most>\d+)\}|[*+?]|\{\d+,?\})[+?]?"
    r"|(?P<opening>\((?:\?(?:<?[=!]|P<\w+>|-?i?:))?(?!\?))|(?P<again>\\\d|\(\?P=\w+\))"
    r"|\[(?:\\.|[^\]\\])+\]|\\?.",
    re.DOTALL,
)
_IN_RE2 = {"$": "(?m:$)", r"\Z": r"\z"}
_COUNTED_UP_TO = 4  # beyond which RE2 would need too many states to keep count
_LETTER, _SYMBOL = "q", "\x7f"
_NOT_PLAIN = re.compile(r"[^\t\n\r -~]")


class _Uncompiled:
    def __init__(self, form: str, flags: re.RegexFlag) -> None:
        self._form, self._flags = form, flags

    def __getattr__(self, name: str) -> object:
        setattr(self, name, found := getattr(re.compile(self._form, self._flags), name))
        return found


def pattern(form: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    """Compiled when it is first used, since most runs use few of them."""
    return cast("re.Pattern[str]", _Uncompiled(form, flags))


class _Sieved(_Uncompiled):
    def __init__(self, form: str, flags: re.RegexFlag, could_match: Callable[[str], bool]) -> None:
        super().__init__(form, flags)
        self._could_match, self._exact = could_match, pattern(form, flags)

    def finditer(self, text: str, *span: int) -> Iterator[re.Match[str]]:
        return self._exact.finditer(text, *span) if self._could_match(text) else iter(())

    def search(self, text: str, *span: int) -> re.Match[str] | None:
        return self._exact.search(text, *span) if self._could_match(text) else None

    def sub(self, new: str | Callable[[re.Match[str]], str], text: str) -> str:
        return self._exact.sub(new, text) if self._could_match(text) else text


class Sieve:
    """Give one a score of patterns at most: RE2 keeps a state for each mix of partial matches."""

    def __init__(self) -> None:
        self._forms: list[str] = []
        self._compiled = cache(self._compile)
        self.catches = remembering(4)(self._scan)
        """The numbers of the patterns that could match a text. Each asks of the same text."""

    def pattern(self, form: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
        """It is run only on a text that it could match."""
        self._forms.append(form)
        self._compiled.cache_clear()
        self.catches.cache_clear()
        number = len(self._forms)
        sieved = _Sieved(form, flags, lambda text: number in self.catches(text))
        return cast("re.Pattern[str]", sieved)

    def _compile(self) -> re2.Set:
        options = re2.Options()
        options.case_sensitive, options.encoding = False, re2.Options.Encoding.LATIN1
        together = re2.Set.SearchSet(options)
        for form in ("", *self._forms):
            together.Add(_loosened(_in_ascii(form).decode()))
        together.Compile()
        return together

    def _scan(self, text: str) -> Sequence[int]:
        """The empty form matches anything, so finding nothing means that RE2 gave up."""
        found = self._compiled().Match(_in_ascii(text))
        return () if found == [0] else found or range(len(self._forms) + 1)


@remembering(4)
def _in_ascii(text: str) -> bytes:
    r"""RE2's `\b`, `\w`, `\d` and `\s` know no other characters."""
    is_plain = text.isascii() and text.isprintable()
    return (text if is_plain else _NOT_PLAIN.sub(_stand_in, text)).encode()


def _stand_in(found: re.Match[str]) -> str:
    if found[0].isdecimal():
        return "0"
    if not found[0].isalnum():
        return "\f" if found[0].isspace() else _SYMBOL
    return _letter_like(found[0])


@lru_cache(maxsize=1024)
def _letter_like(letter: str) -> str:
    """A few, such as the long s, match a plain letter when case is ignored."""
    return next((c for c in ascii_lowercase if re.match(c, letter, re.IGNORECASE)), _LETTER)


def _loosened(form: str) -> str:
    """A form in RE2's syntax that matches wherever this one does."""
    if form.startswith(r"(?<![\w"):
        form = rf"(?:^|\W){form}"
    if form.endswith(r"(?!\w)"):
        form += r"(?:\W|$)"
    groups: list[list[str]] = [[]]
    for token in _TOKEN.finditer(form):
        if token["opening"]:
            groups.append([token[0]])
        elif token[0] == ")":
            group = _closed(*groups.pop())
            groups[-1].append(group)
        else:
            groups[-1].append(_in_re2(token))
    return "".join(groups[0])


def _closed(opening: str, *inside: str) -> str:
    if opening.endswith(("=", "!")):
        return "(?:)"
    return "".join((opening if opening.endswith(":") else "(?:", *inside, ")"))


def _in_re2(token: re.Match[str]) -> str:
    if token["again"]:
        return "(?s:.*)"
    if token["most"] and int(token["most"]) > _COUNTED_UP_TO:
        return f"{{{token['least']},}}"
    if token[0].startswith("[^"):  # what a stand-in replaced may not have been among those barred
        return f"(?:{token[0]}|[{_LETTER}{_SYMBOL}])"
    return token["repeat"] or _IN_RE2.get(token[0], token[0])
