"""Plans that code can write: from a teacher's criteria, a guide's levels or a reference answer."""

import math
import re
from collections.abc import Iterator, Sequence

from evenhand.answers.guides import Guide, speaks_of_scoring
from evenhand.answers.items import Expectation, Item
from evenhand.answers.plans import MOST_CRITERIA, Criterion, Plan, Source, Step, subsets
from evenhand.answers.reading import sentences
from evenhand.transcript.wording import Vocabulary, essentials, is_holistic, terms, without_asides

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
    """Known without a model. Where a guide names none, it is a point for each claim."""
    if item.plan:
        return item.plan.max_score
    if is_right_or_wrong(item):
        return 1
    if top := item.top_score or sum(expected.points for expected in item.criteria):
        return top
    claims = (claims_of(text) for _, text in _full_marks(item, item.scoring))
    return min(len(next(claims, ())), _MOST_CLAIMS_OF_A_REFERENCE) or 1


def is_right_or_wrong(item: Item) -> bool:
    """Whether the item has a reference answer, and nothing that asks for partial credit."""
    return not (item.guide or item.criteria or item.examples) and item.max_score in (None, 1)


def is_spelled_out(item: Item) -> bool:
    """Whether the teacher has written the criteria, which no model may then replace."""
    guide = item.scoring
    listed = guide.awards or (guide.ideas and guide.only_counts)
    return bool(item.plan or item.criteria or listed or is_right_or_wrong(item))


def obstacle(item: Item) -> str | None:
    """Why no plan can follow this item's guide, whoever writes it."""
    guide = item.scoring
    if item.plan or item.criteria:
        return item.contradiction
    if is_spelled_out(item) and len(guide.awards or guide.ideas) > MOST_CRITERIA:
        return f"the guide lists more than {MOST_CRITERIA} ideas"
    return guide.obstacle or item.contradiction


def drafts(item: Item) -> Iterator[Plan]:
    """Candidates, the likeliest first. They are not yet checked."""
    guide = item.scoring
    if item.criteria:
        yield assembled(item, item.criteria, "criteria")
    elif item.reference_answer and is_right_or_wrong(item):
        yield assembled(item, [Expectation(text=item.reference_answer)], "reference")
    elif guide.awards:
        awards = [Expectation(text=text, points=points) for points, text in guide.awards if text]
        if 0 < len(awards) <= MOST_CRITERIA:
            yield assembled(item, awards, "guide")
    elif 0 < len(guide.ideas) <= MOST_CRITERIA:
        yield assembled(item, [Expectation(text=idea) for idea in guide.ideas], "guide")
    elif not guide.counts_in_part:
        most = MOST_CRITERIA // 2 if guide.levels else min(top_score(item), MOST_CRITERIA)
        full_marks = _full_marks(item, guide)
        for source, text in full_marks:
            coarse = claims_of(text) or [text]
            for claims in filter(None, (coarse, finer(coarse))):
                kept = [Expectation(text=claim) for claim in at_most(claims, most)]
                yield assembled(item, kept, source)
        if full_marks and not guide.counts and 1 < len(guide.descriptions) <= MOST_CRITERIA:
            yield _level_by_level(item, guide, full_marks[0][1])


def guide_fault(item: Item, plan: Plan) -> str | None:
    """Tries the plan on answers made up from the guide, and says which gets another level."""
    guide = item.scoring
    if guide.only_counts and (fault := _miscounted(guide, plan)):
        return fault
    if plan.source in ("model", "pinned"):  # their words need not be the guide's
        return None
    unread = [criterion.text for criterion in plan.criteria if speaks_of_scoring(criterion.text)]
    if unread and plan.source == "guide" and not guide.descriptions:
        return f'this part of the guide was not understood: "{unread[0]}"'
    vocabulary = plan.vocabulary(item.question)
    for level, text in guide.descriptions.items():
        if not guide.floor < level < plan.max_score or level in guide.counts or _is_vague(text):
            continue
        for way in _ways(text):
            shared = {c.id: vocabulary.overlap(c.text, way) for c in plan.criteria}
            surely = plan.score([name for name, share in shared.items() if share == 1])
            if surely > level:
                return f'it gives {surely} in place of {level} for "{way}"'
    return None


def _miscounted(guide: Guide, plan: Plan) -> str | None:
    ids = [criterion.id for criterion in plan.criteria]
    if stated := {count.among for count in guide.counts.values()} - {None, len(ids)}:
        return f"the guide counts {stated.pop()} ideas, and the plan has {len(ids)}"
    for met in subsets(ids):
        reached = (n for n, count in guide.counts.items() if len(met) >= count.of(len(ids)))
        if (level := max(reached, default=guide.floor)) != (score := plan.score(met)):
            return f"it gives {score} in place of {level} for {len(met)} of the ideas"
    return None


def guide_warnings(item: Item, plan: Plan) -> list[str]:
    """How a plan has read each level that the guide leaves vague."""
    guide = item.scoring
    if guide.obstacle:
        return [f"The plan is used although {guide.obstacle}."]
    if guide.only_counts and is_spelled_out(item):
        return []
    if item.guide and guide.levels is None:
        return [f"No levels were found in the guide. It was read as {reading_of(plan)}."]
    return [
        f'The guide is vague about the score {level} ("{text.rstrip(".")}"). '
        f"It was read as {reading_of(plan, level)}."
        for level, text in sorted(guide.descriptions.items(), reverse=True)
        if plan.otherwise < level < plan.max_score and (_is_vague(text) or level in guide.counts)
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
    highest = max(guide.descriptions, default=0)
    top = "" if highest in guide.counts else guide.descriptions.get(highest, "")
    said: list[tuple[Source, str]] = [
        ("guide", text) for text in (top, guide.preamble) if not is_holistic(text)
    ]
    if not item.reference_answer:
        return said
    stated = Vocabulary(item.question, [item.reference_answer]).overlap(item.reference_answer, top)
    said.insert(1 if stated >= _SAME_CLAIM else 0, ("reference", item.reference_answer))
    return said


def assembled(item: Item, expected: Sequence[Expectation], source: Source) -> Plan:
    """These criteria, and the rule that the item implies."""
    guide = item.scoring
    if guide.counts:
        expected = [one.model_copy(update={"points": 1}) for one in expected]
    criteria = [_criterion(item, number, one) for number, one in enumerate(expected, start=1)]
    total = sum(criterion.points for criterion in criteria)
    if not (guide.descriptions or guide.counts):
        top = top_score(item)
        full = top if guide.cap and guide.awards and not item.criteria else total
        earned = {min(weight * top // full, top): weight for weight in range(total, 0, -1)}
        rule = [Step(score=score, at_least=weight) for score, weight in earned.items() if score]
        return Plan(criteria=tuple(criteria), rule=tuple(rule), source=source)

    whole = tuple(criterion.id for criterion in criteria)
    levels = sorted((level for level in guide.levels or () if level > guide.floor), reverse=True)
    needed = {levels[0]: total} | {n: count.of(total) for n, count in guide.counts.items()}
    rule = []
    for rank, level in enumerate(levels):
        if level in needed or _is_vague(guide.descriptions[level]):
            share = math.floor(needed[levels[0]] * (len(levels) - rank) / len(levels))
            rule.append(Step(score=level, at_least=max(1, needed.get(level, share)), of=whole))
        else:
            rule += _described(item, level, guide.descriptions[level], criteria)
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
    for way in _ways(text):
        needed: dict[str, int] = {}
        for claim in claims_of(way):
            vocabulary = Vocabulary(item.question, [criterion.text for criterion in criteria])
            same = max(criteria, key=lambda c: vocabulary.overlap(claim, c.text))
            # An answer that says no more than the level does must meet the criterion.
            shared = min(vocabulary.overlap(claim, same.text), vocabulary.overlap(same.text, claim))
            if shared < _SAME_CLAIM and len(criteria) < MOST_CRITERIA:
                same = _criterion(item, len(criteria) + 1, Expectation(text=claim))
                criteria.append(same)
            needed[same.id] = same.points
        if needed:
            steps.append(Step(score=level, at_least=sum(needed.values()), of=tuple(needed)))
    return steps


def _ways(description: str) -> list[str]:
    """The answers that a level describes, each without what it is said to lack."""
    return _ALTERNATIVE.split(_SHORTFALL.sub("", description))


def _is_vague(description: str) -> bool:
    return bool(_VAGUE.search(description)) or is_holistic(description)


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
