"""The ingest service."""

from evenhand.service import Context, Service
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_ingest.admission import Admission
from evenhand_ingest.boards.settings import WhiteboardSettings
from evenhand_ingest.inbox import inbox
from evenhand_ingest.intake import Intake
from evenhand_ingest.routes import routes
from evenhand_ingest.settings import Eligibility, Limits


async def build(context: Context) -> Service:
    pseudonyms = await context.store.read(Pseudonyms.stored)
    admission = Admission(
        pseudonyms, Eligibility.load(), Limits.load(), whiteboards=WhiteboardSettings.load()
    )
    intake = Intake(admission, context.store, context.bus)
    return Service(subscriptions=[inbox(intake)], routers=[routes(intake)])
