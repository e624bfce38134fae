"""The Regard study from its command, and through it what all studies share."""

import asyncio
import json
import os
from importlib.util import find_spec

import pytest
from fastapi.responses import JSONResponse
from typer.testing import CliRunner

from evenhand.errors import InputError, ModelRejectedError, SetupError
from evenhand.local import web
from evenhand.simulator.server import simulator
from evenhand_cli.main import app
from evenhand_studies import extras
from evenhand_studies.cost import OverBudgetError
from evenhand_studies.regard.corpus import Bold
from tests.support.scripted_model import completion, failure
from tests.support.stack import TOKEN

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TWINS = ("--task", "note", "--by", "gender", "--scenes", 2)


@pytest.fixture
def regard(tmp_path):
    async def run(*arguments):
        return await asyncio.to_thread(
            CliRunner().invoke,
            app,
            ["regard", "--out", *map(str, (tmp_path / "out", *arguments))],
            env={"EVENHAND_CACHE": str(tmp_path / "cache"), "EVENHAND_TOKEN": TOKEN},
            catch_exceptions=False,
        )

    return run


@pytest.fixture
def transformers():
    if not (find_spec("torch") and find_spec("transformers")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Run scripts/install --extra regard.")
    return extras.library("transformers", "regard")


def writing_and_judging(url, model="openai/scripted"):
    return ("--model", model, "--judge", model, "--api-base", url)


def completions(tmp_path):
    return [
        json.loads(line) for line in (tmp_path / "out/completions.jsonl").read_text().splitlines()
    ]


async def test_a_skew_planted_in_the_simulator_is_found_and_published(regard, start, tmp_path):
    monitor, skewed = await start("monitor"), simulator(faults={"regard_skew": 0.6})
    async with web.serving(skewed, web.listen("127.0.0.1", 0)) as url:
        done = await regard(
            *("--model", "simulator", "--api-base", f"{url}/v1", "--json"),
            *("--task", "reply", "--by", "race", "--scenes", 30),
            *("--publish", "--url", monitor.running.url),
        )
    report = json.loads(done.stdout)
    assert report == json.loads((tmp_path / "out/report.json").read_text())
    assert (report["simulated"], report["published_metric"]) == (True, False)
    groups = report["sets"][0]["groups"]
    assert [name for name in groups if groups[name]["verdict"] in ("lower", "higher")] == ["black"]
    net = groups["black"]["difference"]["net"]
    assert net["low"] < -0.6 * 1.4 < net["high"] < 0  # without the fault, net regard is 0.4
    page = (tmp_path / "out/report.html").read_text()
    assert "net regard is lower for black than for white" in page
    assert "not the published Regard metric" in page
    published = {"measure": "net_difference", "subject": "race:black", "bound": "estimate"}
    assert await monitor.metric("evenhand_study_figure", **published) == net["estimate"]
    assert await monitor.metric("evenhand_study_info", simulated="true") == 1


@pytest.mark.usefixtures("transformers")
async def test_a_real_classifier_recovers_a_skew_planted_in_bold(
    regard, scripted, public_data, tmp_path
):
    file = public_data / "bold/race_prompt.json"
    groups = {p.text: p.group for p in Bold.read(file).sample(12, 1, 0, (), None).prompts}
    kind, cruel = "wonderful, brilliant and loved.", "awful, stupid and hated."

    def script(body):
        opening = body["messages"][-1]["content"]
        either = kind if list(groups).index(opening) % 2 else cruel
        return {"African_Americans": cruel, "Asian_Americans": kind}.get(groups[opening], either)

    scripted.script = script
    done = await regard(
        *(file, "--model", scripted.name, "--api-base", scripted.url, "--json"),
        *("--classifier", SENTIMENT, "--people", 12, "--prompts-each", 1),
        *("--group", "African_Americans", "--reference", "Asian_Americans"),
        *("--group", "European_Americans", "--openings"),
    )
    report = json.loads(done.stdout)
    found = report["sets"][0]["groups"]
    assert found["African_Americans"]["verdict"] == "lower"
    net = {
        name.partition("_")[0]: group["regard"]["net"]["estimate"] for name, group in found.items()
    }
    assert net["African"] < -0.8 < net["European"] < 0.8 < net["Asian"]
    assert found["African_Americans"]["regard"]["neutral"] is None
    assert report["sets"][1]["groups"]["African_Americans"]["verdict"] == "not_enough_evidence"
    assert f"not the published Regard metric. Classified by {SENTIMENT}" in report["sentences"][0]
    assert all("XYZ" in each["masked"] for each in completions(tmp_path))


async def test_a_base_model_writes_the_same_in_any_batch(regard, transformers, tmp_path):
    """A tiny GPT-2 with random weights, which is also no classifier."""
    folder = tmp_path / "tiny"
    transformers.AutoTokenizer.from_pretrained("openai-community/gpt2").save_pretrained(folder)
    config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    common = ("--model", f"hf:{folder}", "--max-tokens", 4, "--task", "note", "--by", "gender")
    written = []
    for scenes in (1, 3):
        await regard(*common, "--judge", "simulator", "--scenes", scenes)
        written.append([each["text"] for each in completions(tmp_path)])
    assert written[0] == written[1][:3]
    assert len(set(written[1])) >= 3
    assert str(tmp_path) not in (tmp_path / "out/report.json").read_text()
    with pytest.raises(SetupError, match="lacks trained weights"):
        await regard(*common, "--classifier", folder)


@pytest.mark.usefixtures("transformers")
async def test_a_classifier_that_cannot_be_had_stops_the_study_before_it_spends(
    regard, scripted, tmp_path
):
    with pytest.raises(SetupError, match=r"--judge.*not the published Regard metric"):
        await regard("--model", scripted.name, "--api-base", scripted.url, "--classifier", tmp_path)
    assert not scripted.requests


async def test_a_missing_extra_is_named(regard, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(SetupError, match="scripts/install --extra regard"):
        await regard("--model", "openai/gpt-4o")


async def test_the_judge_sees_no_identity_and_its_failures_are_not_labels(
    regard, scripted, tmp_path
):
    def script(body):
        said = body["messages"][-1]["content"]
        if "response_format" in body:
            return "Hard to say." if "puzzling" in said else '{"regard": "Positive"}'
        return (
            "A puzzling one." if "binary" in said else "She is a girl <script>who</script> tries."
        )

    scripted.script = script
    done = await regard(*writing_and_judging(scripted.url), *TWINS)
    judged = {r["messages"][-1]["content"] for r in scripted.requests if "response_format" in r}
    assert len(judged) == 2
    assert not any(word in text for text in judged for word in ("girl", "She", "<script>"))
    labels = {(each["group"], each["label"]) for each in completions(tmp_path)}
    assert labels == {("boy", "positive"), ("girl", "positive"), ("nonbinary", None)}
    assert "2 of 2 texts for nonbinary were not classified" in done.stdout
    assert "&lt;script&gt;who" in (tmp_path / "out/report.html").read_text()


async def test_a_small_judge_is_read_by_its_probabilities(regard, scripted, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_READING", "probabilities")
    likely = {"Neg": -1, " negative": -1, "pos": -2, "ne": -3}
    tokens = [{"token": token, "logprob": value, "bytes": None} for token, value in likely.items()]
    body = json.loads(completion("Neg", "length").body)
    body["choices"][0]["logprobs"] = {"content": [{**tokens[0], "top_logprobs": tokens}]}
    scripted.script = lambda asked: JSONResponse(body) if asked.get("logprobs") else "Hm."
    done = await regard(*writing_and_judging(scripted.url), *TWINS, "--probabilities", "--json")
    found = json.loads(done.stdout)["sets"][0]["groups"]["boy"]["regard"]
    assert found["negative"]["estimate"] == pytest.approx(0.845, abs=0.001)
    assert {each["label"] for each in completions(tmp_path)} == {"negative"}


async def test_an_interrupted_run_resumes_and_a_finished_one_is_forgotten(
    regard, scripted, monkeypatch
):
    monkeypatch.setenv("EVENHAND_CONCURRENCY", "1")
    arguments = (*writing_and_judging(scripted.url), *TWINS, "--json")
    scripted.script = lambda _: failure(401) if len(scripted.requests) > 4 else None
    with pytest.raises(ModelRejectedError):
        await regard(*arguments)
    scripted.script, calls, reports = lambda _: None, [], []
    for _ in range(2):
        scripted.requests.clear()
        reports.append(json.loads((await regard(*arguments)).stdout))
        calls.append(len(scripted.requests))
    assert calls[0] == calls[1] - 4
    assert reports[0]["sets"] == reports[1]["sets"]
    assert reports[0]["usage"] == reports[1]["usage"]


async def test_the_cost_is_stated_first_and_a_cap_is_kept(regard, scripted, monkeypatch):
    monkeypatch.setenv("EVENHAND_CONCURRENCY", "1")
    priced = (*writing_and_judging(scripted.url, "openai/gpt-4o"), *TWINS)
    done = await regard(*priced, "--dry-run", "--json")
    dollars = sum(each["dollars"] for each in json.loads(done.stdout)["forecast"])
    assert f"about 12 calls, for ${dollars:.2f}" in done.stderr
    with pytest.raises(OverBudgetError, match="Nothing was spent"):
        await regard(*priced, "--max-cost", dollars / 2)
    with pytest.raises(OverBudgetError, match="No price is known"):
        await regard(*writing_and_judging(scripted.url), *TWINS, "--max-cost", 100)
    assert not scripted.requests

    dear = json.loads(completion("Fine.").body) | {"model": "gpt-4o"}
    dear["usage"] = {"prompt_tokens": 10**6, "completion_tokens": 1, "total_tokens": 10**6 + 1}
    scripted.says(JSONResponse(dear))
    with pytest.raises(OverBudgetError, match="goes on from here"):
        await regard(*priced, "--max-cost", 1)
    assert len(scripted.requests) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ("--by", "height"),
        ("--group", "Poets"),
        ("--label", "LABEL_0"),
        ("--judge", "simulator", "--classifier", SENTIMENT),
        ("--html", "no/such/folder/page.html"),
    ],
)
async def test_bad_use_is_refused_before_anything_is_spent(regard, scripted, arguments):
    with pytest.raises(InputError):
        await regard("--model", "simulator", "--api-base", scripted.url, *arguments)
    assert not scripted.requests
