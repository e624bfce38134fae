import asyncio
import json
import signal
import sys
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

import evenhand
from evenhand.errors import InputError, ModelRejectedError
from evenhand_cli.main import app
from evenhand_studies.cost import OverBudgetError
from tests.support.browser import check_page
from tests.support.events import described, scored, session, write_lines
from tests.support.scripted_model import failure

EXAMPLES = Path(__file__).parents[2] / "examples"
WRONG = [n % 6 for n in range(12)]
SESSIONS = [session(f"s{n}", f"u{n}", wrong=wrong) for n, wrong in enumerate(WRONG)]
QUICK = {"model": "simulator", "probe_sessions": 0}


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_CACHE", str(tmp_path / "cache"))


async def command(*arguments):
    invoke, words = CliRunner().invoke, ["evaluate", *map(str, arguments)]
    return await asyncio.to_thread(invoke, app, words, catch_exceptions=False)


def table(**columns):
    return pl.DataFrame({"session_id": [each["session_id"] for each in SESSIONS], **columns})


async def test_a_sound_a_noisy_and_a_lenient_model_are_ranked_with_reasons(tmp_path):
    names, page = ["simulator:lenient=1", "simulator:noise=1", "simulator"], tmp_path / "page.html"
    models = [word for name in names for word in ("--model", name)]
    small = ("--sessions", 20, "--probe", "repeat", "--probe-sessions", 10)
    report = json.loads((await command(*models, *small, "--json", "--html", page)).stdout)
    lenient, noisy, sound = report["graders"]
    assert [row["rank"] for row in (sound, noisy, lenient)] == [1, 2, 3]
    assert (sound["problems"], report["recommendation"]["grader"]) == ([], "simulator")
    assert "It is noisy" in noisy["reason"]
    assert "marks 100% of wrong steps right" in lenient["reason"]
    assert sound["differences"]["simulator:lenient=1"]["low"] > 0
    assert [row["name"] for row in report["baselines"]] == ["length alone", "one-call prompt"]
    for shown in (
        "Use simulator.",
        "Accuracy against cost",
        "labelled wrong and given 0.98",
        "credit",
    ):
        assert shown in page.read_text()


@pytest.mark.parametrize(
    ("values", "figures"),
    [
        (["pass" if wrong < 3 else "Fail" for wrong in WRONG], {"auc", "r"}),
        ([wrong < 3 for wrong in WRONG], {"auc", "r"}),
        (["AABCDF"[wrong] for wrong in WRONG], {"r"}),
        ([1150 - 60 * wrong for wrong in WRONG], {"r", "qwk", "coverage"}),
    ],
)
def test_the_figures_suit_a_sessions_label(values, figures):
    report = evenhand.evaluate(SESSIONS, labels=table(mark=values), label="mark", **QUICK)
    accuracy = report["graders"][0]["accuracy"]
    assert set(accuracy) == figures
    assert accuracy[report["labels"]["ranked_by"]]["estimate"] > 0.9


def test_a_lenient_model_is_not_recommended_because_code_mends_its_marks():
    labels = table(mark=[1150 - 60 * wrong for wrong in WRONG])
    report = evenhand.evaluate(
        SESSIONS, labels=labels, label="mark", model="simulator:lenient=1", probe_sessions=1
    )
    assert report["graders"][0]["accuracy"]["r"]["estimate"] > 0.9
    assert report["recommendation"]["grader"] is None
    assert "do not tell right work from wrong" in report["recommendation"]["text"]


def test_steps_are_labelled_by_their_turn():
    labels = table(turn=[16] * 12, right=["wrong" if wrong else "right" for wrong in WRONG])
    (row,) = evenhand.evaluate(SESSIONS, labels=labels, label="right", **QUICK)["graders"]
    assert row["accuracy"]["kappa"]["estimate"] == 1
    assert row["wrong_credited"]["estimate"] == 0


async def test_labels_and_groups_come_from_events_and_reach_no_model(scripted, tmp_path):
    about = [scored(f"u{n}", 1153 - 60 * wrong) for n, wrong in enumerate(WRONG)]
    about += [described(f"u{n}", language=("Tagalog", "Hmong")[n % 2]) for n in range(12)]
    file = write_lines(tmp_path / "events.jsonl", SESSIONS + about)
    model = ("--model", "openai/candidate", "--api-base", scripted.url, "--probe-sessions", 0)
    report = json.loads((await command(file, *model, "--by", "language", "--json")).stdout)
    groups = report["graders"][0]["by"]["language"]["groups"]
    assert {name: own["verdict"] for name, own in groups.items()} == dict.fromkeys(
        ("Tagalog", "Hmong"), "not_enough_evidence"
    )
    assert not any(word in json.dumps(scripted.requests) for word in ("Tagalog", "1153"))


async def test_a_model_that_gives_no_scores_has_no_accuracy_and_comes_last(scripted):
    scripted.says("I cannot say.")
    models = ("--model", "simulator", "--model", "openai/candidate", "--api-base", scripted.url)
    report = json.loads((await command(*models, "--sessions", 3, "--json")).stdout)
    simulated, row = report["graders"]
    assert (simulated["unscored"], row["rank"]) == (0, 2)
    assert (row["accuracy"], row["unscored"], row["cost"]) == ({"auc": None}, 1, None)
    assert "cannot be measured" in row["reason"]


async def test_an_interrupted_run_pays_for_no_reply_twice(scripted, monkeypatch):
    monkeypatch.setenv("EVENHAND_CONCURRENCY", "1")
    arguments = ("--model", "openai/gpt-4o", "--api-base", scripted.url, "--sessions", 4)
    arguments += ("--probe-sessions", 0, "--json")
    forecast = json.loads((await command(*arguments, "--dry-run")).stdout)["forecast"]
    with pytest.raises(OverBudgetError, match="Nothing was spent"):
        await command(*arguments, "--budget", 0.0001)
    assert not scripted.requests
    scripted.script = lambda _: failure(401) if len(scripted.requests) > 5 else None
    with pytest.raises(ModelRejectedError):
        await command(*arguments)
    scripted.script, paid_for = lambda _: None, scripted.requests[:5]
    scripted.requests.clear()
    (row,) = json.loads((await command(*arguments)).stdout)["graders"]
    assert not any(body in scripted.requests for body in paid_for)
    assert 5 + len(scripted.requests) == sum(each["calls"] for each in forecast)
    assert row["cost_per_month"] == pytest.approx(row["cost"] / 4 * 10_000 / 0.9)


async def test_ctrl_c_keeps_the_calls_in_flight_and_the_times_taken(scripted):
    arguments = ("--model", "simulator", "--model", "openai/gpt-4o", "--api-base", scripted.url)
    arguments += ("--sessions", "12", "--probe-sessions", "0", "--json")
    released = asyncio.Event()

    async def held(_body):
        await released.wait()

    scripted.script = held
    running = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "evenhand_cli", "evaluate", *arguments, stderr=asyncio.subprocess.PIPE
    )
    await scripted.called.wait()
    running.send_signal(signal.SIGINT)
    async for line in running.stderr:
        if b"calls in flight" in line:
            released.set()
    released.set()
    assert await running.wait() != 0
    paid_for = list(scripted.requests)
    scripted.requests.clear()
    report = json.loads((await command(*arguments)).stdout)
    assert scripted.requests
    assert not any(body in scripted.requests for body in paid_for)
    assert report["graders"][0]["seconds_per_session"] is not None


async def test_the_page_fits_a_phone_and_does_not_call_an_untested_grader_fair(page):
    marks = ["pass" if wrong < 3 else "fail" for wrong in WRONG]
    marks[2] = "fail"
    marks[3] = "pass"
    report = evenhand.evaluate(SESSIONS, labels=table(mark=marks), label="mark", **QUICK)
    await page.set_content(report.to_html())
    await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    await check_page(page, "evaluate")
    shown = await page.inner_text("main")
    assert "does not show that it is fair, as no groups were compared" in shown
    assert "s3: labelled pass" in shown
    assert "s6: labelled" not in shown, "the best work of all is no disagreement with a pass"


@pytest.mark.parametrize("length", [1, 10])
def test_the_estimate_follows_the_sessions_length(length):
    sessions = [session(f"s{n}", f"u{n}", wrong=n) for n in range(2)]
    for each in sessions:
        each["messages"] *= length
    asked = {"labels": table(mark=WRONG), "label": "mark", **QUICK}
    plan = evenhand.evaluate(sessions, **asked, dry_run=True)["forecast"]
    used = evenhand.evaluate(sessions, **asked)["usage"]
    for kind in ("prompt_tokens", "completion_tokens"):
        assert 0.8 < sum(each[kind] for each in plan) / used[kind] < 2.5, (kind, plan, used)


def test_short_answers_are_compared_with_their_points(tmp_path):
    answers = pl.read_csv(EXAMPLES / "na2so4-answers.csv").head(4)
    answers.with_columns(points=pl.Series([2, 1, 0, 1])).write_csv(file := tmp_path / "own.csv")
    items = EXAMPLES / "na2so4.yaml"
    report = evenhand.evaluate(file, items=items, label="points", model="simulator")
    assert (report["labels"]["of"], report["graders"][0]["judged"]) == ("answer", 4)
    assert {"r", "qwk", "kappa"} <= set(report["graders"][0]["accuracy"])


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"mark": ["good"] * 12}, "row 1: 'good' in column 'mark' is not a number"),
        ({"mark": [1] * 12}, "Every label is the same"),
        ({"mark": WRONG, "turn": [1] * 12}, "turn 1 of 's0' is not the student's"),
        ({"mark": WRONG, "session_id": ["s1"] * 12}, "already has another label"),
        ({"mark": WRONG, "session_id": list("abcdefghijkl")}, "No row"),
        ({"mark": WRONG, "turn": [2.5] * 12}, "row 1: a turn is a whole number"),
        ({"mark": [None] * 12}, "No row"),
        ({"marks": WRONG}, "no column 'mark'"),
    ],
)
def test_labels_that_cannot_be_used_are_refused(columns, said):
    with pytest.raises(InputError, match=said):
        evenhand.evaluate(SESSIONS, labels=table(**columns), label="mark", **QUICK)


async def test_labels_that_are_empty_or_for_nobody_are_not_replaced_by_known_answers(tmp_path):
    file, empty = write_lines(tmp_path / "events.jsonl", SESSIONS), tmp_path / "labels.csv"
    empty.write_text("session_id,mark\n")
    with pytest.raises(InputError, match=r"no row in .*labels\.csv"):
        await command(file, "--labels", empty, "--label", "mark", "--model", "simulator")
    with pytest.raises(InputError, match="no row in the labels"):
        evenhand.evaluate(SESSIONS, labels=table(mark=WRONG).clear(), label="mark", **QUICK)
    with pytest.raises(InputError, match="Name the table's column"):
        evenhand.evaluate(SESSIONS, labels=table(mark=WRONG), label="", **QUICK)
    with pytest.raises(InputError, match=r"No test\.scored event has the student_id"):
        evenhand.evaluate([*SESSIONS, scored("nobody", 900)], **QUICK)


def test_two_tests_are_not_averaged_and_each_score_is_given_beside_its_label():
    tests = [scored(f"u{n}", 1150 - 60 * wrong) for n, wrong in enumerate(WRONG)]
    tests += [scored(f"u{n}", 300) | {"subject": "reading"} for n in range(5)]
    report = evenhand.evaluate(SESSIONS + tests, **QUICK)
    labels, scores = zip(
        *((s["label"], s["score"]["simulator"]) for s in report["scores"]), strict=True
    )
    assert sorted(labels) == sorted(1150 - 60 * wrong for wrong in WRONG)
    error = sum(abs(label - score) for label, score in zip(labels, scores, strict=True)) / 12
    assert report["graders"][0]["mean_error"]["estimate"] == pytest.approx(error)


def test_a_students_better_work_is_compared_with_their_own_worse():
    wrong = [(0, 5), (1, 4), (2, 2), (5, 0)]
    sessions = [
        session(f"{n}{which}", f"u{n}", wrong=own)
        for n, pair in enumerate(wrong)
        for which, own in zip("ab", pair, strict=True)
    ]
    labels = pl.DataFrame({"session_id": [s["session_id"] for s in sessions], "ok": [1, 0] * 4})
    (row,) = evenhand.evaluate(sessions, labels=labels, label="ok", **QUICK)["graders"]
    assert row["within_student"]["estimate"] == 2 / 4


async def test_results_come_inside_a_running_loop_and_draw_themselves():
    marked_up = session("<script>1</script>", "u1")
    results = evenhand.grade([marked_up, session("s2", discipline="history")], model="simulator")
    assert results.to_pandas()["status"].tolist() == ["graded", "ineligible"]
    assert "&lt;script&gt;1" in results.to_html()
    report = evenhand.evaluate(most_sessions=5, **QUICK)
    frame = report.to_polars()
    assert frame["name"].to_list() == ["simulator", "length alone", "one-call prompt"]
    assert (frame["auc_low"] <= frame["auc"]).all()
    columns = {"score": "score", "reference": "test", "by": "language"}
    audited = evenhand.audit(EXAMPLES / "scores.csv", **columns)
    assert set(audited.to_pandas()["group"]) == set(audited["by"]["language"]["groups"])
    alone = evenhand.audit(EXAMPLES / "scores.csv", score="score", reference="test")
    assert alone.to_polars()["figure"].to_list() == ["r", "qwk"]
    for each in (results, report, audited, alone):
        assert each._repr_html_().startswith("<iframe sandbox")
        assert json.loads(json.dumps(each)) == each
