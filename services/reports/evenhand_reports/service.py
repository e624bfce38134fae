"""The reports service."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from evenhand.assessment import skills
from evenhand.bus.connection import BusMessage
from evenhand.bus.consumer import Subscription, each
from evenhand.bus.topology import REPORTS_RESULTS, REPORTS_WEBHOOK
from evenhand.events.internal import SessionAssessed
from evenhand.events.reports import ReportReady
from evenhand.results.precedence import FOR_STUDENTS
from evenhand.service import Context, PeriodicJob, Service
from evenhand.settings import Settings
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_reports import api, student_page
from evenhand_reports.checks import ForecastChecker
from evenhand_reports.feedback import FeedbackRecorder
from evenhand_reports.links import Links
from evenhand_reports.outbox import Outbox
from evenhand_reports.records import ReportReader
from evenhand_reports.review import api as review_api
from evenhand_reports.review import page as review_page
from evenhand_reports.review import records
from evenhand_reports.review.identity import Login
from evenhand_reports.review.review_queue import ReviewQueue
from evenhand_reports.self_description import Consent, Questions
from evenhand_reports.settings import ReportSettings
from evenhand_reports.webhook import Webhook

_BATCH = 200
_FLUSH_SECONDS = 1
_CHECK_SECONDS = 5
_LINGER_SECONDS = 0.25
_WEBHOOK_WORKERS = 4


async def build(context: Context) -> Service:
    settings, store = ReportSettings.load(), context.store
    pseudonyms = await store.read(Pseudonyms.stored)
    link_key = pseudonyms.digest("links", settings.link_salt.get_secret_value())
    links = Links(link_key, timedelta(days=settings.link_days))
    public_url = str(settings.public_url) if settings.public_url else None
    outbox = Outbox(store, context.bus, links, public_url or _own_address(context.settings))
    has_webhook = bool(settings.webhook_url and settings.webhook_secret)
    reader = ReportReader(store, skills.load(), settings.review_sample)
    asked = Questions.load(settings.demographic_questions) if settings.ask_demographics else None
    recorder = FeedbackRecorder(store, context.bus, asked)
    review_queue = ReviewQueue(store, context.bus, reader.skills, context.registry)
    login = Login(pseudonyms.digest("staff"), store, https=str(public_url).startswith("https:"))

    async def keep(messages: Sequence[BusMessage]) -> None:
        results = [
            SessionAssessed.model_validate_json(message.content)
            for message in messages
            if message.subject.split(".")[2] in FOR_STUDENTS
        ]
        if results:
            await store.write(lambda db: records.keep(db, results, settings.review_sample))

    return Service(
        subscriptions=[
            Subscription(REPORTS_RESULTS, keep, batch=_BATCH, linger=_LINGER_SECONDS),
            _notices(context, settings),
        ],
        routers=[
            api.routes(pseudonyms, reader, recorder, links, public_url),
            student_page.routes(reader, recorder, links, settings.time_zone),
            review_api.routes(review_queue),
            review_page.routes(review_queue, login),
        ],
        periodic_jobs=[
            PeriodicJob(outbox.flush, _FLUSH_SECONDS),
            PeriodicJob(partial(outbox.find_lost_notices, has_webhook=has_webhook), _CHECK_SECONDS),
            PeriodicJob(Consent(store, context.bus).flush, _FLUSH_SECONDS),
            PeriodicJob(ForecastChecker(store).catch_up, _CHECK_SECONDS),
        ],
    )


def _notices(context: Context, settings: ReportSettings) -> Subscription:
    if settings.webhook_url and settings.webhook_secret:
        secrets = settings.webhook_secret.get_secret_value()
        webhook = Webhook(str(settings.webhook_url), secrets, context.store, context.registry)
        return Subscription(REPORTS_WEBHOOK, each(ReportReady, webhook.deliver), _WEBHOOK_WORKERS)

    async def pass_over(_: Sequence[BusMessage]) -> None:
        """So that they are no backlog, and a webhook added later gets no week of old notices."""

    return Subscription(REPORTS_WEBHOOK, pass_over, batch=_BATCH, linger=_FLUSH_SECONDS)


def _own_address(settings: Settings) -> str:
    host = "127.0.0.1" if settings.host in ("0.0.0.0", "::") else settings.host  # noqa: S104 (only shown)
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
