"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "answer_plans",
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        info={"owner": "grader", "readers": ()},
    )
    op.create_table(
        "answer_results",
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("purpose", sa.String(length=16), nullable=False),
        sa.Column("status", sa.String(length=16), nullable=False),
        sa.Column("assessed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("result", sa.JSON(), nullable=False),
        sa.Column("event", sa.JSON(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("work_id"),
        info={"owner": "critic", "readers": ("ingest", "monitor", "reports")},
    )
    op.create_index(
        op.f("ix_answer_results_assessed_at"), "answer_results", ["assessed_at"], unique=False
    )
    op.create_index(
        op.f("ix_answer_results_student_key"), "answer_results", ["student_key"], unique=False
    )
    op.create_index(
        op.f("ix_answer_results_words_arrived_at"),
        "answer_results",
        ["words_arrived_at"],
        unique=False,
    )
    op.create_table(
        "answers",
        sa.Column("answer_id", sa.String(length=200), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("student_id", sa.String(length=200), nullable=False),
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("question_id", sa.String(length=200), nullable=False),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("submitted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("accepted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("answer_id", "revision"),
        info={"owner": "ingest", "readers": ("monitor", "reports")},
    )
    op.create_index(op.f("ix_answers_accepted_at"), "answers", ["accepted_at"], unique=False)
    op.create_index(op.f("ix_answers_student_key"), "answers", ["student_key"], unique=False)
    op.create_index(
        op.f("ix_answers_words_arrived_at"), "answers", ["words_arrived_at"], unique=False
    )
    op.create_index(op.f("ix_answers_work_id"), "answers", ["work_id"], unique=False)
    op.create_table(
        "appeals",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("answered", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("student_key", "session_id"),
        info={"owner": "reports", "readers": ("monitor",)},
    )
    op.create_index(op.f("ix_appeals_answered"), "appeals", ["answered"], unique=False)
    op.create_index(
        op.f("ix_appeals_words_arrived_at"), "appeals", ["words_arrived_at"], unique=False
    )
    op.create_table(
        "assessments",
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.String(length=16), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(length=16), nullable=False),
        sa.Column("assessed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("event", sa.JSON(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("work_id"),
        info={"owner": "critic", "readers": ("ingest", "monitor", "reports")},
    )
    op.create_index(
        op.f("ix_assessments_assessed_at"), "assessments", ["assessed_at"], unique=False
    )
    op.create_index(op.f("ix_assessments_session_id"), "assessments", ["session_id"], unique=False)
    op.create_index(
        op.f("ix_assessments_student_key"), "assessments", ["student_key"], unique=False
    )
    op.create_index(
        op.f("ix_assessments_words_arrived_at"), "assessments", ["words_arrived_at"], unique=False
    )
    op.create_table(
        "consents",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("given", sa.Boolean(), nullable=False),
        sa.Column("changed_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("student_key"),
        info={"owner": "reports", "readers": ("monitor",)},
    )
    op.create_table(
        "critic_attempts",
        sa.Column("message", sa.String(length=128), nullable=False),
        sa.Column("unfinished", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("first_failed", sa.Double(), nullable=False),
        sa.Column("last_failed", sa.Double(), nullable=False),
        sa.Column("written", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("message"),
        info={"owner": "critic", "readers": ()},
    )
    op.create_index(
        op.f("ix_critic_attempts_written"), "critic_attempts", ["written"], unique=False
    )
    op.create_table(
        "critic_opinions",
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("key"),
        info={"owner": "critic", "readers": ("monitor",)},
    )
    op.create_index(
        op.f("ix_critic_opinions_student_key"), "critic_opinions", ["student_key"], unique=False
    )
    op.create_index(
        op.f("ix_critic_opinions_words_arrived_at"),
        "critic_opinions",
        ["words_arrived_at"],
        unique=False,
    )
    op.create_table(
        "decisions",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("review", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("queue", sa.String(length=16), nullable=True),
        sa.Column("decision", sa.String(length=16), nullable=False),
        sa.Column("model_score", sa.Float(), nullable=True),
        sa.Column("reviewer_score", sa.Float(), nullable=True),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("decided_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.Column("event", sa.JSON(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("grader", "session_id", "revision", "review"),
        info={"owner": "reports", "readers": ("ingest", "monitor")},
    )
    op.create_index(op.f("ix_decisions_published"), "decisions", ["published"], unique=False)
    op.create_index(op.f("ix_decisions_student_key"), "decisions", ["student_key"], unique=False)
    op.create_index(
        op.f("ix_decisions_words_arrived_at"), "decisions", ["words_arrived_at"], unique=False
    )
    op.create_table(
        "drafts",
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("sent_back", sa.Boolean(), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("draft", sa.JSON(), nullable=False),
        sa.Column("drafted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("work_id", "sent_back"),
        info={"owner": "grader", "readers": ("monitor",)},
    )
    op.create_index(op.f("ix_drafts_drafted_at"), "drafts", ["drafted_at"], unique=False)
    op.create_index(op.f("ix_drafts_student_key"), "drafts", ["student_key"], unique=False)
    op.create_index(
        op.f("ix_drafts_words_arrived_at"), "drafts", ["words_arrived_at"], unique=False
    )
    op.create_table(
        "early_answers",
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("question_id", sa.String(length=200), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("work_id"),
        info={"owner": "grader", "readers": ("monitor",)},
    )
    op.create_index(
        op.f("ix_early_answers_question_id"), "early_answers", ["question_id"], unique=False
    )
    op.create_index(
        op.f("ix_early_answers_student_key"), "early_answers", ["student_key"], unique=False
    )
    op.create_index(
        op.f("ix_early_answers_words_arrived_at"),
        "early_answers",
        ["words_arrived_at"],
        unique=False,
    )
    op.create_table(
        "forecast_feedback",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("given_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("felt", sa.String(length=16), nullable=True),
        sa.Column("error", sa.Float(), nullable=True),
        sa.Column("covered", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("student_key", "session_id", "kind"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_index(
        op.f("ix_forecast_feedback_given_at"), "forecast_feedback", ["given_at"], unique=False
    )
    op.create_table(
        "grader_attempts",
        sa.Column("message", sa.String(length=128), nullable=False),
        sa.Column("unfinished", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("first_failed", sa.Double(), nullable=False),
        sa.Column("last_failed", sa.Double(), nullable=False),
        sa.Column("written", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("message"),
        info={"owner": "grader", "readers": ()},
    )
    op.create_index(
        op.f("ix_grader_attempts_written"), "grader_attempts", ["written"], unique=False
    )
    op.create_table(
        "grader_opinions",
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("key"),
        info={"owner": "grader", "readers": ("monitor",)},
    )
    op.create_index(
        op.f("ix_grader_opinions_student_key"), "grader_opinions", ["student_key"], unique=False
    )
    op.create_index(
        op.f("ix_grader_opinions_words_arrived_at"),
        "grader_opinions",
        ["words_arrived_at"],
        unique=False,
    )
    op.create_table(
        "grader_versions",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("shadow", sa.Boolean(), nullable=False),
        sa.Column("last_judged_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("grader", "version"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_table(
        "ingest_attempts",
        sa.Column("message", sa.String(length=128), nullable=False),
        sa.Column("unfinished", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("first_failed", sa.Double(), nullable=False),
        sa.Column("last_failed", sa.Double(), nullable=False),
        sa.Column("written", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("message"),
        info={"owner": "ingest", "readers": ()},
    )
    op.create_index(
        op.f("ix_ingest_attempts_written"), "ingest_attempts", ["written"], unique=False
    )
    op.create_table(
        "items",
        sa.Column("question_id", sa.String(length=200), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("item", sa.JSON(), nullable=False),
        sa.Column("registered_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("question_id"),
        info={"owner": "ingest", "readers": ("grader", "monitor", "reports")},
    )
    op.create_table(
        "monitor_attempts",
        sa.Column("message", sa.String(length=128), nullable=False),
        sa.Column("unfinished", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("first_failed", sa.Double(), nullable=False),
        sa.Column("last_failed", sa.Double(), nullable=False),
        sa.Column("written", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("message"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_index(
        op.f("ix_monitor_attempts_written"), "monitor_attempts", ["written"], unique=False
    )
    op.create_table(
        "monitor_counts",
        sa.Column("name", sa.String(length=32), nullable=False),
        sa.Column("label", sa.String(length=32), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", "label"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_table(
        "observed_scores",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("review", sa.Integer(), nullable=False),
        sa.Column("judged_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("status", sa.String(length=16), nullable=False),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("draft", sa.Float(), nullable=True),
        sa.PrimaryKeyConstraint("grader", "session_id", "version"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_index(
        op.f("ix_observed_scores_student_key"), "observed_scores", ["student_key"], unique=False
    )
    op.create_table(
        "open_erasures",
        sa.Column("erased_key", sa.String(length=64), nullable=False),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=True),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("erased_key"),
        info={"owner": "ingest", "readers": ()},
    )
    op.create_table(
        "outbox",
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("headers", sa.JSON(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("key", "revision"),
        info={"owner": "ingest", "readers": ("monitor",)},
    )
    op.create_index(op.f("ix_outbox_due_at"), "outbox", ["due_at"], unique=False)
    op.create_index(op.f("ix_outbox_student_key"), "outbox", ["student_key"], unique=False)
    op.create_index(
        op.f("ix_outbox_words_arrived_at"), "outbox", ["words_arrived_at"], unique=False
    )
    op.create_table(
        "pauses",
        sa.Column("what", sa.String(length=16), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("what"),
        info={"owner": "ingest", "readers": ("critic", "grader", "monitor", "reports")},
    )
    op.create_table(
        "probe_credits",
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("assessed_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("work_id"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_index(
        op.f("ix_probe_credits_assessed_at"), "probe_credits", ["assessed_at"], unique=False
    )
    op.create_index(
        op.f("ix_probe_credits_student_key"), "probe_credits", ["student_key"], unique=False
    )
    op.create_table(
        "probe_ledgers",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("ledger", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("grader"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_table(
        "probe_readings",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("probe", sa.String(length=100), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.Column("levels", sa.JSON(), nullable=False),
        sa.Column("taken_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("grader", "probe", "number"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_index(
        op.f("ix_probe_readings_student_key"), "probe_readings", ["student_key"], unique=False
    )
    op.create_table(
        "probe_series",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("probe", sa.String(length=100), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("readings", sa.Integer(), nullable=False),
        sa.Column("last_run_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("standing", sa.JSON(), nullable=False),
        sa.Column("finding", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("grader", "probe"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_table(
        "probe_trials",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("trial", sa.String(length=120), nullable=False),
        sa.Column("probe", sa.String(length=100), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("source", sa.String(length=200), nullable=False),
        sa.Column("gradings", sa.Integer(), nullable=False),
        sa.Column("reserved", sa.Float(), nullable=True),
        sa.Column("sent", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("results", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("grader", "trial"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_index(
        op.f("ix_probe_trials_student_key"), "probe_trials", ["student_key"], unique=False
    )
    op.create_table(
        "receipts",
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("type", sa.String(length=32), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.Column("accepted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.Column("name", sa.String(length=200), nullable=True),
        sa.Column("grader", sa.String(length=200), nullable=True),
        sa.Column("taken_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("fate", sa.String(length=16), nullable=True),
        sa.PrimaryKeyConstraint("key", "revision"),
        info={"owner": "ingest", "readers": ("monitor",)},
    )
    op.create_index(op.f("ix_receipts_accepted_at"), "receipts", ["accepted_at"], unique=False)
    op.create_index(op.f("ix_receipts_student_key"), "receipts", ["student_key"], unique=False)
    op.create_table(
        "reference_scores",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("taken_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("student_key", "taken_at"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_table(
        "replies",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("felt", sa.String(length=16), nullable=True),
        sa.Column("result", sa.Float(), nullable=True),
        sa.PrimaryKeyConstraint("student_key", "session_id"),
        info={"owner": "reports", "readers": ("monitor",)},
    )
    op.create_table(
        "reports_attempts",
        sa.Column("message", sa.String(length=128), nullable=False),
        sa.Column("unfinished", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("first_failed", sa.Double(), nullable=False),
        sa.Column("last_failed", sa.Double(), nullable=False),
        sa.Column("written", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("message"),
        info={"owner": "reports", "readers": ()},
    )
    op.create_index(
        op.f("ix_reports_attempts_written"), "reports_attempts", ["written"], unique=False
    )
    op.create_table(
        "returned_drafts",
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("returned", sa.JSON(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("work_id"),
        info={"owner": "critic", "readers": ("monitor",)},
    )
    op.create_index(
        op.f("ix_returned_drafts_student_key"), "returned_drafts", ["student_key"], unique=False
    )
    op.create_index(
        op.f("ix_returned_drafts_words_arrived_at"),
        "returned_drafts",
        ["words_arrived_at"],
        unique=False,
    )
    op.create_table(
        "secrets",
        sa.Column("name", sa.String(length=64), nullable=False),
        sa.Column("value", sa.String(length=128), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        info={"owner": "ingest", "readers": ("monitor", "reports")},
    )
    op.create_table(
        "sessions",
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("student_id", sa.String(length=200), nullable=False),
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("accepted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("course", sa.Text(), nullable=True),
        sa.Column("concept", sa.Text(), nullable=True),
        sa.Column("turns", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("ineligible", sa.Text(), nullable=True),
        sa.Column("set_aside", sa.Text(), nullable=True),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("session_id", "revision"),
        info={"owner": "ingest", "readers": ("monitor", "reports")},
    )
    op.create_index(op.f("ix_sessions_accepted_at"), "sessions", ["accepted_at"], unique=False)
    op.create_index(op.f("ix_sessions_student_key"), "sessions", ["student_key"], unique=False)
    op.create_index(
        op.f("ix_sessions_words_arrived_at"), "sessions", ["words_arrived_at"], unique=False
    )
    op.create_table(
        "standing_results",
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("work_id", sa.String(length=32), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("review", sa.Integer(), nullable=False),
        sa.Column("assessed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("course", sa.Text(), nullable=True),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("status", sa.String(length=16), nullable=False),
        sa.Column("percent", sa.Float(), nullable=True),
        sa.Column("calibrated", sa.Boolean(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("queue", sa.String(length=16), nullable=True),
        sa.Column("announced", sa.Boolean(), nullable=False),
        sa.Column("event", sa.JSON(), nullable=False),
        sa.Column("words_arrived_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("session_id", "grader"),
        info={"owner": "reports", "readers": ("monitor",)},
    )
    op.create_index(
        op.f("ix_standing_results_announced"), "standing_results", ["announced"], unique=False
    )
    op.create_index(
        op.f("ix_standing_results_queue_assessed_at"),
        "standing_results",
        ["queue", "assessed_at"],
        unique=False,
    )
    op.create_index(
        op.f("ix_standing_results_student_key"), "standing_results", ["student_key"], unique=False
    )
    op.create_index(
        op.f("ix_standing_results_words_arrived_at"),
        "standing_results",
        ["words_arrived_at"],
        unique=False,
    )
    op.create_index(
        op.f("ix_standing_results_work_id"), "standing_results", ["work_id"], unique=False
    )
    op.create_table(
        "student_groups",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("source", sa.String(length=16), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("groups", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("student_key", "source"),
        info={"owner": "monitor", "readers": ()},
    )
    op.create_table(
        "tombstones",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("erased_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("student_key"),
        info={"owner": "ingest", "readers": ("critic", "grader", "monitor", "reports")},
    )
