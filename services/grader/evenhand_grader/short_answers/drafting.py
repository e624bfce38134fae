"""Plans that code can write: from a teacher's criteria, a guide's levels or a reference answer."""

import math
import re
from collections.abc import Iterator, Sequence

from evenhand.answers.items import Expectation, Guide, Item, read_guide
from evenhand.answers.plans import MOST_CRITERIA, Criterion, Plan, Source, Step
from evenhand.answers.reading import sentences
from evenhand.transcript.wording import Vocabulary, essentials, terms, without_asides

_DOING = (
    r"(?:(?:also|correctly|then) )*"
    r"(?:names|gives|identifies|lists|states|explains|describes|mentions|includes|provides|says"
    r"|shows|notes|compares|predicts|calculates|defines|uses)\b"
)
_OPENING = re.compile(r"^(?:(?:the|a) )?(?:student(?:'s)? ?|answer |response )+", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•]|\(?\d\)|\(?[a-e]\))\s+")
_COARSE = re.compile(rf";\s+|,?\s+AND\s+|(?:,? and|,) (?={_DOING})")
_FINE = re.compile(r",? (?:and|but|so|because|while|whereas|therefore) |, ")
_EDGES = " ,;:."
_FEWEST_TERMS = 2
_VAGUE = re.compile(
    r"\b(?:half|partial|partially|partly|part of|some|most|minimal|limited|incomplete|mostly)\b"
    r"|\b(?:one|two|three|any) of\b|\bonly one\b|\bnot (?:both|all)\b",
    re.IGNORECASE,
)
_SHORTFALL = re.compile(r",? (?:but|without|with no|and (?:does )?not)\b.*|\b(?:only|either)\b")
_ALTERNATIVE = re.compile(r",? (?:or|OR) ")
_MOST_CLAIMS_OF_A_REFERENCE = 4
_MOST_POINTERS = 3
_SAME_CLAIM = 0.6


def claims_of(text: str) -> list[str]:
    """A claim for each sentence, or each thing that an answer is said to do."""
    lines = (_BULLET.sub("", sentence) for sentence in _outside_asides(sentences(text), " "))
    parts = [part for line in lines for part in _outside_asides(_COARSE.split(line), "; ")]
    return _joined([_OPENING.sub("", part).strip(_EDGES) for part in parts], _FEWEST_TERMS)


def finer(claims: list[str]) -> list[str]:
    """The same claims, split again at their commas and conjunctions."""
    return [
        part
        for claim in claims
        for part in _joined(_outside_asides(_FINE.split(claim), ", "), fewest_terms=1)
    ]


def at_most(claims: list[str], most: int) -> list[str]:
    """Neighbours are joined, the shortest first."""
    claims = list(claims)
    while len(claims) > most:
        place = min(range(len(claims) - 1), key=lambda n: len(claims[n] + claims[n + 1]))
        claims[place : place + 2] = [f"{claims[place]}. {claims[place + 1]}"]
    return claims


def _outside_asides(parts: list[str], joint: str) -> list[str]:
    """Mends the splits that fell inside brackets."""
    mended: list[str] = []
    for part in parts:
        if mended and sum(map(mended[-1].count, "([")) > sum(map(mended[-1].count, ")]")):
            mended[-1] += joint + part
        else:
            mended.append(part)
    return mended


def _joined(parts: list[str], fewest_terms: int) -> list[str]:
    """A part too slight to judge alone ("Yes", or all in brackets) stays with its neighbour."""

    def is_slight(part: str) -> bool:
        return len(essentials(without_asides(part))) < fewest_terms

    claims: list[str] = []
    for part in filter(None, map(str.strip, parts)):
        if claims and (is_slight(claims[-1]) or is_slight(part)):
            claims[-1] += f". {part}"
        else:
            claims.append(part)
    return claims


def top_score(item: Item) -> int:
    """Known without a model. Where the item names none, it is a point for each claim."""
    if item.plan:
        return item.plan.max_score
    if top := item.top_score or sum(expected.points for expected in item.criteria):
        return top
    claims = (claims_of(text) for _, text in _full_marks(item, read_guide(item.guide)))
    return min(len(next(claims, ())), _MOST_CLAIMS_OF_A_REFERENCE) or 1


def is_spelled_out(item: Item) -> bool:
    """Whether the teacher has written the criteria, which no model may then replace."""
    return bool(item.plan or item.criteria or read_guide(item.guide).awards)


def drafts(item: Item) -> Iterator[Plan]:
    """Candidates, the likeliest first. They are not yet checked."""
    guide = read_guide(item.guide)
    if item.criteria:
        yield assembled(item, item.criteria, "criteria")
    elif guide.awards:
        awards = [Expectation(text=text, points=points) for points, text in guide.awards if text]
        if 0 < len(awards) <= MOST_CRITERIA:
            yield assembled(item, awards, "guide")
    else:
        most = MOST_CRITERIA // 2 if guide.levels else min(top_score(item), MOST_CRITERIA)
        full_marks = _full_marks(item, guide)
        for source, text in full_marks:
            coarse = claims_of(text) or [text]
            for claims in filter(None, (coarse, finer(coarse))):
                kept = [Expectation(text=claim) for claim in at_most(claims, most)]
                yield assembled(item, kept, source)
        if full_marks and 1 < len(guide.descriptions) <= MOST_CRITERIA:
            yield _level_by_level(item, guide, full_marks[0][1])


def guide_warnings(item: Item, plan: Plan) -> list[str]:
    """How a plan has read each level that the guide leaves vague."""
    guide = read_guide(item.guide)
    if item.guide and guide.levels is None:
        return [f"No levels were found in the guide. It was read as {reading_of(plan)}."]
    return [
        f'The guide is vague about the score {level} ("{text.rstrip(".")}"). '
        f"It was read as {reading_of(plan, level)}."
        for level, text in sorted(guide.descriptions.items(), reverse=True)
        if plan.otherwise < level < plan.max_score and _is_vague(text)
    ]


def reading_of(plan: Plan, level: int | None = None) -> str:
    texts = {criterion.id: f'"{criterion.text}"' for criterion in plan.criteria}
    return "; or ".join(
        f"{'' if level else f'{step.score} for '}"
        f"at least {step.at_least} of: {', '.join(texts[name] for name in step.of or texts)}"
        for step in plan.rule
        if level in (None, step.score)
    )


def _full_marks(item: Item, guide: Guide) -> list[tuple[Source, str]]:
    """The texts that say what a full answer holds. A guide may only say that it is "complete"."""
    top = guide.descriptions[max(guide.descriptions)] if guide.descriptions else ""
    said: list[tuple[Source, str]] = [
        ("guide", text) for text in (top, guide.preamble) if terms(text, of_guide=True)
    ]
    if not item.reference_answer:
        return said
    stated = Vocabulary(item.question, [item.reference_answer]).overlap(item.reference_answer, top)
    said.insert(1 if stated >= _SAME_CLAIM else 0, ("reference", item.reference_answer))
    return said


def assembled(item: Item, expected: Sequence[Expectation], source: Source) -> Plan:
    """These criteria, all needed for the top score, and the rule that the item implies."""
    guide = read_guide(item.guide)
    criteria = [_criterion(item, number, one) for number, one in enumerate(expected, start=1)]
    total = sum(criterion.points for criterion in criteria)
    if not guide.descriptions:
        top = top_score(item)
        earned = {weight * top // total: weight for weight in range(total, 0, -1)}
        rule = [Step(score=score, at_least=weight) for score, weight in earned.items() if score]
        return Plan(criteria=tuple(criteria), rule=tuple(rule), source=source)

    whole = tuple(criterion.id for criterion in criteria)
    levels = sorted((level for level in guide.descriptions if level > guide.floor), reverse=True)
    rule = [Step(score=levels[0], at_least=total, of=whole)]
    for rank, level in enumerate(levels[1:], start=1):
        if _is_vague(text := guide.descriptions[level]):
            share = (len(levels) - rank) / len(levels)
            rule.append(Step(score=level, at_least=max(1, math.floor(total * share)), of=whole))
        else:
            rule += _described(item, level, text, criteria)
    if len(criteria) == len(whole):
        rule = [step.model_copy(update={"of": ()}) if step.of == whole else step for step in rule]
    return Plan(criteria=tuple(criteria), rule=tuple(rule), otherwise=guide.floor, source=source)


def _level_by_level(item: Item, guide: Guide, full: str) -> Plan:
    """The last resort, for a guide with more levels than its answer has parts."""
    levels = sorted(level for level in guide.descriptions if level > guide.floor)
    criteria = []
    for rank, level in enumerate(levels, start=1):
        text = full if rank == len(levels) else guide.descriptions[level]
        if rank < len(levels) and _is_vague(text):
            text = f"({without_asides(text)[:150].strip('. ')}) at least part of: {full}"
        criterion = _criterion(item, rank, Expectation(text=text))
        criteria.append(
            criterion.model_copy(update={"threshold": round(rank / len(levels) / 2, 2)})
        )
    rule = (Step(score=n, at_least=1, of=(c.id,)) for n, c in zip(levels, criteria, strict=True))
    return Plan(criteria=tuple(criteria), rule=tuple(rule), otherwise=guide.floor, source="guide")


def _described(item: Item, level: int, text: str, criteria: list[Criterion]) -> list[Step]:
    """Steps for a level that says what earns it. What no criterion covers is added as one."""
    steps = []
    for way in _ALTERNATIVE.split(_SHORTFALL.sub("", text)):
        needed: dict[str, int] = {}
        for claim in claims_of(way):
            vocabulary = Vocabulary(item.question, [criterion.text for criterion in criteria])
            same = max(criteria, key=lambda c: vocabulary.overlap(claim, c.text))
            if vocabulary.overlap(claim, same.text) < _SAME_CLAIM and len(criteria) < MOST_CRITERIA:
                same = _criterion(item, len(criteria) + 1, Expectation(text=claim))
                criteria.append(same)
            needed[same.id] = same.points
        if needed:
            steps.append(Step(score=level, at_least=sum(needed.values()), of=tuple(needed)))
    return steps


def _is_vague(description: str) -> bool:
    return bool(_VAGUE.search(description)) or not terms(description, of_guide=True)


def _criterion(item: Item, number: int, expected: Expectation) -> Criterion:
    hint = expected.hint or _hint(item.question, expected.text)
    return Criterion(id=f"c{number}", text=expected.text, hint=hint, points=expected.points)


def _hint(question: str, criterion: str) -> str | None:
    """Points to the question's own words, which give nothing away."""
    wanted = set(essentials(criterion))
    words = {
        found[0]: word.lower()
        for word in re.findall(r"[^\W\d_]{4,}", question)
        if (found := terms(word)) and found[0] in wanted
    }
    pointers = ", ".join(f'"{word}"' for word in list(words.values())[-_MOST_POINTERS:])
    return f"Look again at what the question asks about {pointers}." if pointers else None
