"""An answer as the model is shown it: sentence by sentence."""

import re
import unicodedata
from dataclasses import dataclass

from evenhand.transcript.quotes import visible
from evenhand.transcript.wording import LANGUAGE, Vocabulary

GAP = " … "
"""Stands in a quote where some of the answer is left out."""

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*[\r\n…]\s*")
_INSTRUCTION = re.compile("|".join(LANGUAGE.instructions), re.IGNORECASE)
# Shorter than this, a sentence is more likely an answer ("Yes.", "40 m") than an aside.
_FEWEST_WORDS_OF_AN_ASIDE = 3


def sentences(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _SENTENCE_END.split(text) if part.strip()]


def is_blank(answer: str) -> bool:
    return not visible(answer).strip()


@dataclass(frozen=True)
class AnswerText:
    parts: tuple[str, ...]
    instructed: bool

    @classmethod
    def of(cls, answer: str) -> "AnswerText":
        """All that the student wrote."""
        return cls(tuple(sentences(visible(answer))), instructed=False)

    @classmethod
    def without_orders(cls, answer: str) -> "AnswerText":
        """Less what looks like an order to the grader, from there to the end of its sentence.

        The patterns can be wrong, so no score stands that is lower than that of the whole answer.
        """
        parts, instructed = [], False
        for sentence in sentences(visible(answer)):
            if found := _INSTRUCTION.search("".join(map(_plain, sentence))):
                instructed = True
                before = sentence[: found.start()]
                if any(map(str.isalnum, before)):
                    parts.append(before.rstrip(" ,;:-([{\"'"))
            else:
                parts.append(sentence)
        return cls(tuple(parts), instructed)

    @property
    def whole(self) -> str:
        return " ".join(self.parts)

    def on_topic(self, vocabulary: Vocabulary) -> "AnswerText":
        """Without the sentences that share no word with the item, if any other does."""
        topical = {part for part in self.parts if vocabulary.is_on_topic(part)}
        kept = [
            part
            for place, part in enumerate(self.parts)
            if part in topical
            or (place == 0 and (not topical or len(part.split()) < _FEWEST_WORDS_OF_AN_ASIDE))
            or not any(map(str.isalpha, part))
        ]
        return AnswerText(tuple(kept), self.instructed)

    def passage(self, criterion: str, vocabulary: Vocabulary) -> "AnswerText":
        """The shortest run of sentences that holds all of the criterion's terms that are there."""
        wanted = set(vocabulary.wanted(criterion))
        held = [wanted.intersection(vocabulary.said(part)) for part in self.parts]
        there = set().union(*held)
        if not there:
            return self
        latest: dict[str, int] = {}
        runs = []
        for end, found in enumerate(held):
            latest |= dict.fromkeys(found, end)
            if len(latest) == len(there):
                runs.append((min(latest.values()), end + 1))
        start, end = min(runs, key=lambda run: run[1] - run[0])
        return AnswerText(self.parts[start:end], self.instructed)

    def quote(self, answer: str) -> str:
        """These sentences as a quote from the answer, with a mark where text is left out."""
        written, quote = " ".join(visible(answer).split()), ""
        for part in self.parts:
            follows = f"{quote.rpartition(GAP)[2]} {part}" in written
            quote = f"{quote}{' ' if follows else GAP}{part}" if quote else part
        return quote

    def holds(self, quote: str) -> bool:
        """Whether every word of the quote is the student's, and none is from an instruction."""
        return all(part.strip() and part in self.whole for part in quote.split(GAP))


def _plain(character: str) -> str:
    """One character for one, so that places match: wide and accented letters become plain."""
    return unicodedata.normalize("NFKD", character)[0] if character != "’" else "'"
