import asyncio
import json
import shutil
import signal
import subprocess

import openpyxl
import pytest
from typer.testing import CliRunner

from evenhand.answers.item_files import read_items
from evenhand.errors import InputError
from evenhand.spreadsheets.writing import write_table
from evenhand_cli.main import app
from tests.support.answers import BOTH, EXAMPLES, PUDDLE, shown
from tests.support.stack import COMMAND, environment, eventually

COLUMNS = ["answer_id", "question_id", "answer"]


@pytest.fixture
def run(scripted, tmp_path, monkeypatch):
    """Runs the command in this process, in a folder that holds items.yaml."""
    monkeypatch.chdir(tmp_path)
    settings = {"CACHE": tmp_path / "cache", "MODEL": scripted.name, "API_BASE": scripted.url}
    for name, value in settings.items():
        monkeypatch.setenv(f"EVENHAND_{name}", str(value))
    (tmp_path / "items.yaml").write_text(PUDDLE.model_dump_json(exclude_defaults=True))

    async def invoke(*arguments):
        words = list(map(str, arguments))
        return await asyncio.to_thread(CliRunner().invoke, app, words, catch_exceptions=False)

    return invoke


def answers(tmp_path, *texts, name="answers.csv"):
    write_table(tmp_path / name, COLUMNS, [(n, "puddle", text) for n, text in enumerate(texts)])
    return name


def scores(ran):
    return [json.loads(line)["score"] for line in ran.stdout.splitlines()]


async def test_the_shipped_example_is_scored_in_order_with_its_path(run):
    files = (EXAMPLES / "na2so4.yaml", EXAMPLES / "na2so4-answers.csv")
    ran = await run("score", *files, "--json", "--trace")
    assert scores(ran) == [2, 1, 0, 2, 1, 0, 0]
    first = json.loads(ran.stdout.splitlines()[0])
    assert (first["answer_id"], first["status"], first["max_score"]) == ("a1", "graded", 2)
    assert [stage["step"] for stage in first["trace"]] == ["plan", "score", "verify"]
    assert "vague" in ran.stderr
    assert "4 of 6 (67%)  na2so4: gives the number of atoms" in ran.stderr


async def test_a_workbook_comes_back_with_its_columns_and_no_formula(run, tmp_path, scripted):
    rows = [("Ann", BOTH, "A"), ("Bo", "=1+1", None), ("Cy", None, None), ("Di", BOTH, None)]
    write_table(tmp_path / "class.xlsx", ["Name", "Student Answer", "Score"], rows)
    await run("score", "items.yaml", "class.xlsx")
    header, *cells = openpyxl.load_workbook(tmp_path / "class-scored.xlsx").active.iter_rows()
    names = [cell.value for cell in header]
    assert names[:5] == ["Name", "Student Answer", "Score", "status", "evenhand_score"]
    assert [row[4].value for row in cells] == [2, 0, 0, 2]
    assert (cells[1][1].value, cells[1][1].data_type) == ("=1+1", "s")
    prompts = [json.dumps(body["messages"]) for body in scripted.requests]
    assert len(prompts) == len(set(prompts))


async def test_no_name_reaches_the_model_from_a_name_column_or_a_remark(run, tmp_path, scripted):
    rows = [("Quillon Zabrek", f"Quillon Zabrek: {BOTH}"), (None, f"Tyler told me that {BOTH}")]
    write_table(tmp_path / "class.csv", ["Name", "Answer"], rows)
    await run("score", "items.yaml", "class.csv")
    asked = json.dumps(scripted.requests)
    assert "[name]" in asked
    assert [name for name in ("Quillon", "Zabrek", "Tyler") if name in asked] == []


async def test_a_few_scored_answers_calibrate_and_the_rest_measure_agreement(run, tmp_path):
    marked = [("The sun warms.", 0), ("Sun warms it", 0), ("The sun warms the water.", 1)]
    marked += [("sun warms them", 0), (BOTH, 2), ("It sinks.", 1)]
    write_table(tmp_path / "marked.csv", ["answer", "Ms Lee"], marked)
    command = ("score", "items.yaml", "marked.csv", "--teacher", "ms lee", "--json")
    assert scores(await run(*command, "--calibrate-on", 0)) == [1, 1, 1, 1, 2, 0]
    ran = await run(*command, "--calibrate-on", 3)
    assert scores(ran)[:4] == [0, 0, 1, 0]
    assert "flattering: 3 of 3 the same" in ran.stderr
    assert ran.stderr.count("of 3 the same") == 2


async def test_the_teachers_scale_is_taken_unless_the_item_has_its_own(run, tmp_path):
    write_table(tmp_path / "marked.csv", ["answer", "teacher_score"], [(BOTH, 4)])
    ran = await run("score", "items.yaml", "marked.csv", "--json")
    assert (scores(ran), "out of 4" in ran.stderr) == ([4], True)
    with pytest.raises(InputError, match=r"row 2.*from 0 to 2"):
        await run("score", EXAMPLES / "na2so4.yaml", "marked.csv")


async def test_a_plan_is_printed_edited_checked_and_pinned(run, tmp_path):
    shutil.copy(EXAMPLES / "na2so4.yaml", tmp_path / "salt.yaml")
    (tmp_path / "one.csv").write_text('answer\n"Na, S, O"\n')
    printed = (await run("plan", "salt.yaml")).stdout
    (tmp_path / "mine.yaml").write_text(printed.replace("score: 1", "score: 5"))
    with pytest.raises(InputError, match="guide's levels are 0, 1, 2"):
        await run("pin", "salt.yaml", "mine.yaml")
    assert not (tmp_path / "salt.plans.yaml").exists()
    assert scores(await run("score", "salt.yaml", "one.csv", "--json")) == [1]
    (tmp_path / "mine.yaml").write_text(printed.replace("at_least: 1", "at_least: 1\n    of: [c2]"))
    assert "gives the example" in (await run("pin", "salt.yaml", "mine.yaml")).stderr
    assert scores(await run("score", "salt.yaml", "one.csv", "--json")) == [0]
    edited = (tmp_path / "salt.yaml").read_text().replace("Which elements", "What elements")
    (tmp_path / "salt.yaml").write_text(edited)
    assert "has changed" in (await run("plan", "salt.yaml")).stderr


async def test_a_row_with_no_item_is_reported_and_the_rest_are_kept(run, tmp_path):
    write_table(tmp_path / "a.csv", COLUMNS, [("x", "pudle", BOTH), ("y", "puddle", BOTH)])
    with pytest.raises(InputError, match=r"a\.csv, row 2: .*'pudle'"):
        await run("score", "items.yaml", "a.csv")
    written = (tmp_path / "a-scored.csv").read_text("utf-8-sig")
    assert ",unscored,," in written
    assert ",graded,2," in written
    with pytest.raises(InputError, match="being read"):
        await run("score", "items.yaml", "a.csv", "--out", "a.csv")


async def test_after_ctrl_c_nothing_is_asked_twice(run, tmp_path, scripted):
    sheet = answers(tmp_path, *(f"It sinks {n} times." for n in range(6)))
    stalled = asyncio.Event()

    async def stall(_):
        if len(scripted.requests) > 4:
            await stalled.wait()

    scripted.script = stall
    command = [*COMMAND, "score", "items.yaml", sheet]
    with subprocess.Popen(command, env=environment(concurrency=1), stderr=subprocess.PIPE) as first:
        await eventually(lambda: len(scripted.requests) > 4)
        first.send_signal(signal.SIGINT)
        _, said = await asyncio.to_thread(first.communicate)
    stalled.set()
    assert (first.returncode, b"Traceback" in said, b"go on from here" in said) == (
        130,
        False,
        True,
    )
    answered = scripted.requests[:4]
    scripted.requests.clear()
    assert scores(await run("score", "items.yaml", sheet, "--json")) == [0] * 6
    assert len(scripted.requests) == 12 - 4
    assert not any(body in answered for body in scripted.requests)
    await run("score", "items.yaml", sheet, "--json", "--fresh")
    assert len({shown(body) for body in scripted.requests[8:]}) == 6


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("i.yaml", "- id: 007\n  question: Is it?\n  reference: No"),
        ("i.yml", "items:\n\t- question_id: 007\n\t  question: Is it?\n\t  reference_answer: No"),
        ("i.yaml", "007:\n  question: Is it?\n  reference_answer: No"),
        ("i.csv", "Unit 3\n\nQuestion ID;Question;Reference answer;Notes\n007;Is it?;No;easy\n"),
    ],
)
def test_items_are_read_as_they_were_typed(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-16")
    assert read_items(tmp_path / name)["007"].reference_answer == "No"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("i.yaml", "id: q\nquestion: a\nquestion: b", "line 3.*twice"),
        ("i.yaml", "", "no item"),
        ("i.yaml", "just words", "item 1"),
        ("i.csv", "question_id,question\nq,Why?", "reference_answer"),
        ("i.csv", "question_id,question,reference\nq,Why?,a\nq,Why?,b", "row 3.*earlier item"),
    ],
)
def test_a_bad_file_of_items_is_refused_with_the_place(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        read_items(tmp_path / name)


async def test_a_teachers_scores_give_a_reference_answer_partial_credit(run, tmp_path):
    item = {"question_id": "puddle", "question": PUDDLE.question, "reference_answer": BOTH}
    (tmp_path / "items.yaml").write_text(json.dumps(item))
    marked = [(BOTH, 2), ("The sun warms the water.", 1), ("It sinks.", 0)]
    write_table(tmp_path / "marked.csv", ["answer", "teacher_score"], marked)
    assert scores(await run("score", "items.yaml", "marked.csv", "--json")) == [2, 1, 0]
    assert "score: 2" in (await run("plan", "items.yaml", "marked.csv")).stdout
