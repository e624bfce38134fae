"""The doctor's check of the model: it grades one made-up session, and says what that showed."""

from collections.abc import AsyncIterator, Iterator

from evenhand import samples
from evenhand.assessment import Assessment
from evenhand.errors import JudgementError, ModelRejectedError, UnavailableError
from evenhand.events.inbound import SessionEnded
from evenhand.events.internal import GradingRequested, Work, now
from evenhand.model import Model, Request, behaviours, provider
from evenhand.model.launch import Models
from evenhand.model.settings import NO_MODEL
from evenhand.settings import Settings
from evenhand_cli.operating.doctor.checks import Finding
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.turns import turns_of
from evenhand_studies.offline import Assessor

_SECONDS, _SECONDS_IF_SELF_HOSTED = 180, 900


async def findings(settings: Settings) -> AsyncIterator[Finding]:
    if settings.model is None:
        yield Finding("warning", "Not checked.", "Name the model with --model or EVENHAND_MODEL.")
        return
    if settings.model == NO_MODEL:
        yield Finding("ok", "There is none, so only outside graders are watched.")
        return
    slow = settings.model.startswith(("local", "ollama"))
    seconds = settings.model_timeout or (_SECONDS_IF_SELF_HOSTED if slow else _SECONDS)
    impatient = settings.model_copy(update={"model_patience": 0, "model_timeout": seconds})
    async with Models(impatient) as models:
        assessor = await Assessor.open(models, GraderSettings.load())
        model, request = assessor.grader.model, _made_up()
        try:
            final = (await assessor.assess(request)).final
            probabilities = await _gives_probabilities(model)
        except UnavailableError as error:
            fix = "Check --api-base or EVENHAND_API_BASE, and the provider's status and quota."
            yield Finding("problem", str(error), fix)
            return
    if model.blocked:
        yield Finding("problem", str(model.blocked), "Work waits. See the provider's status.")
        return
    yield Finding("ok", f"{model.name} answers.")
    yield _outcome(final)
    for finding in (*_abilities(model, probabilities=probabilities), _price(model)):
        yield finding
    if final.usage.calls and not final.usage.unpriced_calls:
        yield Finding(
            "ok",
            f"Cost: ${1000 * final.usage.cost_usd:,.2f} for a thousand sessions like this one "
            f"({len(request.turns)} messages, {final.usage.calls} calls), before probes.",
        )
    if (final.provenance and final.provenance.simulated) or settings.model == "local":
        fix = "For real students, choose another model and run `evenhand qualify` on it."
        yield Finding("warning", "This model is only for trying Evenhand.", fix)


def _made_up() -> GradingRequested:
    session = SessionEnded.model_validate(samples.sessions()[0])
    work = Work(session_id=session.session_id, ended_at=now())
    return GradingRequested(student_key="doctor", work=work, turns=tuple(turns_of(session)))


async def _gives_probabilities(model: Model) -> bool:
    try:
        reply = await model.complete(Request.yes_or_no("Answer Yes or No.", "Is 2 + 2 = 4?"))
    except (JudgementError, ModelRejectedError, UnavailableError):  # it has just answered without
        return False
    return reply.first_token is not None


def _outcome(final: Assessment) -> Finding:
    if final.status == "graded":
        return Finding("ok", f"A made-up session was graded {final.score:.0f}.")
    return Finding(
        "problem" if final.status == "unscored" else "warning",
        f"A made-up session was {final.status}: {final.reason}.",
        "Try another model, or measure how often this happens with `evenhand qualify`.",
    )


def _abilities(model: Model, *, probabilities: bool) -> Iterator[Finding]:
    behaviour = behaviours.of(model.endpoint)
    if model.by_probabilities:
        yield Finding("ok", "Schema: not needed, as the model is read by its probabilities.")
    elif behaviour.schema:
        yield Finding("ok", f"Schema: accepted{', as strict' if behaviour.strict else ''}.")
    else:
        yield Finding("warning", "Schema: refused, so only the prompt asks for JSON.")

    if probabilities or not model.by_probabilities:
        yield Finding("ok", f"Probabilities: {'given' if probabilities else 'not given'}.")
    else:
        yield Finding("warning", "Probabilities: not given.", "Set EVENHAND_READING=structured.")

    limit = model.allowance.limit(Request([], max_tokens=2000))
    seen = "seen" if model.allowance.seen_reasoning else "none seen"
    yield Finding("ok", f"Reasoning: {seen}; a reply may take {limit:,} tokens.")

    context = f"Context: {model.endpoint.context_tokens:,} tokens"
    if model.knows_context:
        yield Finding("ok", f"{context}.")
    else:
        fix = "Set EVENHAND_CONTEXT_TOKENS or EVENHAND_BASE_MODELS."
        yield Finding("warning", f"{context} are assumed, as the model is not listed.", fix)


def _price(model: Model) -> Finding:
    if model.spent.unpriced_calls:
        fix = "Set EVENHAND_PRICES or EVENHAND_BASE_MODELS."
        return Finding("warning", "Price: unknown, so no spending cap can act.", fix)
    entry = provider.listed(model.endpoint)
    read, written = (1e6 * entry.get(f"{way}_cost_per_token", 0) for way in ("input", "output"))
    if read or written:
        return Finding("ok", f"Price: ${read:g} a million tokens read, ${written:g} written.")
    return Finding("ok", f"Price: {'as the provider reports' if model.spent.cost_usd else 'none'}.")
