"""A vision model's reading of each image, put into the transcript as a turn of whoever drew it."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib.resources import files

from evenhand.assessment import Assessment
from evenhand.bus.queued_work import QueuedWork, StuckError
from evenhand.errors import JudgementError, ModelRejectedError, ModelUnavailableError
from evenhand.events.internal import BoardsReceived, GradingRequested, SessionAssessed
from evenhand.model import Model, Reply, Request
from evenhand.model.launch import Models
from evenhand.model.replies import finished_text
from evenhand.results.stored import BOARD_LINE_END, BOARD_MARK, data_url
from evenhand.transcript import Turn
from evenhand.versioned import Versioned
from evenhand_ingest.boards.arrival import Board, counted
from evenhand_ingest.settings import WhiteboardSettings

TASK = "whiteboard"
_TOKENS = 1500
_ILLEGIBLE = "[?]"
_BULLET = re.compile(r"^[*•]\s+")  # not a dash, which may be a minus
_TOKEN = re.compile(r"(?P<term>\\[a-zA-Z]+|\d+)|[^\W\d_]+|\S")
_LONGEST_VARIABLES = 2  # as in xy
_UNSTORABLE = re.compile(r"[\x00-\x08]")
_WORD = re.compile(r"\\[a-zA-Z]+|(?P<plain>[^\W\d_]{2,})")
_NOTATION = re.compile(
    r"(arc)?(sin|cos|tan|cot|sec|csc)h?[a-z]?|log|exp|sqrt|lim|mod|abs|det|gcd|gcf|lcm|theta|area"
)


class TranscriptionPrompt(Versioned):
    instructions: str
    question: str


@dataclass(frozen=True)
class Transcriber:
    model: Model
    prompt: TranscriptionPrompt

    @classmethod
    def of(cls, model: Model) -> "Transcriber":
        return cls(model, TranscriptionPrompt.read(files(__package__) / "data/transcribe.yaml"))

    @classmethod
    async def open(cls, models: Models, settings: WhiteboardSettings) -> "Transcriber | None":
        if settings.vision_model is None:
            return None
        name, api_base = settings.vision_model, settings.vision_api_base
        return cls.of(await models.get(name, api_base, essential=False))

    @property
    def version(self) -> str:
        return f"{self.model.name}/{self.prompt.version}"

    async def text(
        self,
        image: bytes | None,
        redact: Callable[[str], str],
        *,
        live: bool = True,
        queued: QueuedWork | None = None,
    ) -> str | None:
        """De-identified, and empty if the image is unreadable.

        A failure of the model may pass, so queued work goes back to its queue, and the image is
        unreadable only at the last try. Other work cannot wait, and gets None.
        """
        try:
            lines = await self.lines(image, live=live, queued=queued) if image else []
        except JudgementError as error:
            if queued is None:
                return None
            if queued.is_last_try:
                return ""
            raise StuckError(f"An image was not read: {error}.") from None
        return redact(BOARD_LINE_END.join(lines))

    async def lines(
        self, image: bytes, *, live: bool = True, queued: QueuedWork | None = None
    ) -> list[str]:
        """The model is not shown the chat, so that it cannot guess the right answer from it."""
        request = Request(
            [
                {"role": "system", "content": self.prompt.instructions},
                {"role": "user", "content": self.prompt.question},
            ],
            max_tokens=_TOKENS,
            task=TASK,
            image=data_url(image),
        )
        try:
            return await self.model.conversation(live=live, queued=queued).ask(
                request, _mathematics
            )
        except ModelRejectedError as error:  # it would stop ingest, which must go on taking events
            raise ModelUnavailableError(str(error)) from None


def _mathematics(reply: Reply) -> list[str]:
    """Part of a line could say what its writer did not, so one with a gap is dropped whole."""
    written = _UNSTORABLE.sub("", finished_text(reply)).splitlines()
    lines = (_BULLET.sub("", line.strip()).strip("`") for line in written)
    return [line for line in lines if _ILLEGIBLE not in line and is_mathematics(line)]


def is_mathematics(line: str) -> bool:
    """No more words than numbers and signs: this drops an order, or a description of someone."""
    signs = words = 0
    for token in _TOKEN.finditer(line):
        if token["term"] or token[0] in "^/*" or unicodedata.category(token[0][0]) in ("Sm", "No"):
            signs += 1
        else:
            words += len(token[0]) > _LONGEST_VARIABLES
    return signs >= max(words, 1)


def without_other_words(text: str, safe: Collection[str]) -> str:
    """Each word goes that could be a name, unless it is `safe`. Variables such as `xy` stay."""

    def kept(found: re.Match[str]) -> str:
        if not (word := found["plain"]) or word.casefold() in safe:
            return found[0]
        is_like_a_name = (word.isascii() and word.istitle()) or word.lower() == word.upper()
        is_variables = len(word) <= _LONGEST_VARIABLES and not is_like_a_name
        return word if is_variables or _NOTATION.fullmatch(word.lower()) else "[name]"

    return _WORD.sub(kept, text)


@dataclass(frozen=True)
class SessionWithBoards:
    event: GradingRequested | SessionAssessed
    turns: tuple[Turn, ...]
    places: list[int]
    """For each board, its own turn; or, if it has none, the turn that it came after."""
    counts: dict[str, int]


def joined(
    received: BoardsReceived, boards: Sequence[Board], texts: Sequence[str | None]
) -> SessionWithBoards:
    """An unreadable board adds no turn. One that the model failed on, None, leaves no score."""
    request = received.request
    turns, places, added = list(request.turns), [], 0
    for board, text in zip(boards, texts, strict=True):
        if text:
            drawn = Turn(role=board.role, text=f"{BOARD_MARK} {text}")
            if turns and not board.after + added:  # what is given from the start stays there
                drawn = drawn.after(turns[0].problems)
                turns[0] = Turn(role=turns[0].role, text=turns[0].text)
            turns.insert(board.after + added, drawn)
            added += 1
        places.append(board.after + added)
    counts = counted(received.images, read=added, unreadable=len(boards) - added)
    drew = any(text and b.role == "student" for b, text in zip(boards, texts, strict=True))
    if None in texts:
        final = Assessment(status="unscored", reason="the vision model failed on an image")
    elif received.otherwise_ineligible and not drew:
        reason = f"{received.otherwise_ineligible}; no work could be read on the whiteboard"
        final = Assessment(status="ineligible", reason=reason)
    else:
        onward = request.model_copy(update={"turns": tuple(turns)})
        return SessionWithBoards(onward, onward.turns, places, counts)
    ended = SessionAssessed(student_key=request.student_key, work=request.work, final=final)
    return SessionWithBoards(ended, tuple(turns), places, counts)


def typed_turns(turns: Sequence[Turn], places: Collection[int]) -> tuple[Turn, ...]:
    """The transcript as it was before `joined` put boards in these places."""
    typed = [turn for place, turn in enumerate(turns, start=1) if place not in places]
    if typed and 1 in places:
        typed[0] = typed[0].after(turns[0].problems)
    return tuple(typed)
