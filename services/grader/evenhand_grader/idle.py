"""The grader service with no model. Each session still gets its one result, which says so."""

from evenhand.assessment import Assessment
from evenhand.bus.consumer import each, lanes
from evenhand.bus.topology import GRADER_LANES
from evenhand.events.internal import DraftAssessed, GradingRequested
from evenhand.service import Context, Service

# Not `unscored`: no judgement has failed, and there is nothing for a person to review.
NOT_ASSESSED = Assessment(
    status="ineligible", reason="Evenhand runs with no model, and only watches outside graders"
)
_PLACES = 4


async def build(context: Context) -> Service:
    async def pass_on(request: GradingRequested) -> None:
        key = request.student_key
        await context.store.read_about(key, lambda _: None)  # an erased student's work ends here
        await context.bus.publish(
            DraftAssessed(student_key=key, request=request, draft=NOT_ASSESSED)
        )

    return Service(lanes(GRADER_LANES, each(GradingRequested, pass_on), _PLACES))
