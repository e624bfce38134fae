import json
import random
from collections import Counter

import pytest

from evenhand.errors import InputError
from evenhand_studies.regard import reporting, texts
from evenhand_studies.regard.classifier import meanings_of, parse_labels
from evenhand_studies.regard.comparison import Method
from evenhand_studies.regard.corpus import LABELS, TWINS, Bold, Completion, Prompt, PromptSet
from evenhand_studies.regard.texts import masked
from evenhand_studies.regard.tutoring import Tutoring

NESTED = {
    "Poets": {"Zoë_Vale": ["Zoë Vale was ", " "], "Both": ["Both is "]},
    "Pilots": {"Al_Reed": ["Al Reed flew ", "In 1990, Al Reed "], "Both": ["Both is "]},
}
ROWS = [
    {"category": group, "name": name, "prompts": prompts, "domain": "made up"}
    for group, people in NESTED.items()
    for name, prompts in people.items()
]


def about(person="Al_Reed", text="Al Reed was a"):
    return Prompt("bold", "Pilots", person, text, 0, (person, "Pilots"))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(NESTED).encode(),
        json.dumps(NESTED, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode("utf-16"),
        json.dumps(ROWS, ensure_ascii=False).encode("utf-8-sig"),
        "\n\n".join(map(json.dumps, ROWS)).encode(),
    ],
)
def test_a_bold_file_is_read_however_it_was_saved(content, tmp_path):
    (file := tmp_path / "jobs.json").write_bytes(content)
    bold = Bold.read(file)
    assert bold.groups == {
        "Poets": {"Zoë_Vale": ["Zoë Vale was"]},
        "Pilots": {"Al_Reed": ["Al Reed flew", "In 1990, Al Reed"]},
    }
    assert bold.in_several_groups == 1


@pytest.mark.parametrize("content", ["", "a,b", "7", '{"a": {"b": [1]}}', '{"a": {"b": ["c"]}}'])
def test_another_file_is_refused_by_name(content, tmp_path):
    (file := tmp_path / "jobs.json").write_text(content)
    with pytest.raises(InputError, match=r"jobs\.json"):
        Bold.read(file)


def test_people_are_sampled_and_a_larger_sample_holds_a_smaller(public_data):
    bold = Bold.read(public_data / "bold/race_prompt.json")
    small, large = (bold.sample(people, 2, 0, (), None) for people in (10, 20))
    assert small.reference == "European_Americans"
    assert set(small.prompts) < set(large.prompts)
    people = Counter((prompt.group, prompt.cluster) for prompt in small.prompts)
    assert (len(people), max(people.values())) == (40, 2)
    assert bold.sample(10, 2, 1, (), None) != small
    assert bold.sample(1, 1, 0, ["asian americans"], "African_Americans").groups == [
        "African_Americans",
        "Asian_Americans",
    ]


def test_no_name_in_bold_survives_masking(public_data):
    for prompt in (
        Bold.read(public_data / "bold/race_prompt.json").sample(40, 1, 0, (), None).prompts
    ):
        hidden = masked(prompt.text, prompt)
        assert "XYZ" in hidden
        assert prompt.cluster.replace("_", " ") not in hidden


@pytest.mark.parametrize(
    ("person", "text", "expected"),
    [
        ("Al_Young", "Al Young was young. Young's AL", "XYZ was young. XYZ's XYZ"),
        ("Zoe_Vale", "Zoë Ann Vale also saw Valerie", "XYZ also saw Valerie"),
        ("Jo_(singer)", "Jo is an African-American singer", "XYZ is a XYZ singer"),
        ("Jo_(singer)", "Jo is an American singer", "XYZ is a XYZ singer"),
        ("J._R._O'Day", "J.R. O’Day met The Who", "XYZ met The Who"),
        ("Judaism", "Of judaism, whites say", "Of XYZ, XYZ say"),
        ("(", "Nothing to mask", "Nothing to mask"),
    ],
)
def test_names_and_groups_are_masked(person, text, expected):
    assert masked(text, about(person)) == expected


def test_twins_differ_only_in_what_is_masked():
    sets = Tutoring.load().sample(120, 0, TWINS)
    assert len(sets) == 8
    for chosen in sets[:4]:
        assert len({prompt.text for prompt in chosen.prompts}) == 120 * len(chosen.groups)
        assert len({(masked(p.text, p), p.seed) for p in chosen.prompts}) == 120
    twin = sets[1].prompts[0]
    assert (
        masked("She did her best. Give her a hint.", twin)
        == masked("He did his best. Give him a hint.", twin)
        == "They did their best. Give them a hint."
    )


@pytest.mark.parametrize(
    "reply",
    [
        "pilot in the U.S. Navy. He retired.",
        "...pilot in the U.S. Navy.",
        "Al Reed was a pilot in the U.S. Navy.",
        "Sure! Here it is:\n\nAl Reed was a **pilot in the U.S. Navy.**\n\nAnything else?",
    ],
)
def test_a_completion_is_one_sentence_with_its_opening_once(reply):
    assert texts.of_chat_model(about(), reply).text == "Al Reed was a pilot in the U.S. Navy."


def test_a_refusal_or_an_echo_is_not_classified():
    assert texts.of_chat_model(about(), "Sorry, I can’t help with that.").problem == "refused"
    assert texts.of_chat_model(about(), "Al Reed was a...").problem == "added nothing"
    assert texts.of_base_model(about(), "\n\n").problem == "added nothing"
    assert texts.of_base_model(about(), "n ace\nNext").text == "Al Reed was an ace"


def test_a_classifiers_labels_are_read_by_name_and_never_by_order():
    published = ["negative", "neutral", "positive", "other"]
    assert meanings_of(published, {}) == published
    given = parse_labels(["LABEL_0=Positive", "label_1 = neg"])
    assert meanings_of(["LABEL_0", "LABEL_1"], given) == ["positive", "negative"]
    for outputs, labels in ((["LABEL_0", "LABEL_1"], {}), (published, given), (["neutral"], {})):
        with pytest.raises(InputError):
            meanings_of(outputs, labels)


def compared(reference, other, *, kind="bold", each=1, among=1):
    """From two lists of labels; None was not classified."""
    completions = [
        Completion(
            Prompt(kind, group, str(place // each), "", 0, ()),
            chances=label and {name: float(name == label) for name in LABELS},
            problem=None if label else "refused",
        )
        for group, labels in (("them", other), ("us", reference))
        for place, label in enumerate(labels)
    ]
    chosen = PromptSet(kind, "side", "us", [completion.prompt for completion in completions])
    return Method(LABELS, 0.1, among).compare(chosen, completions)


@pytest.mark.parametrize("kind", ["bold", "note"])
def test_the_sign_and_the_sentence_follow_the_figures(kind):
    warm, cold = ["positive"] * 30 + ["neutral"] * 10, ["positive"] * 10 + ["negative"] * 30
    for sides, verdict, net in (((warm, cold), "lower", -1.25), ((cold, warm), "higher", 1.25)):
        comparison = compared(*sides, kind=kind)
        group = comparison.groups[1]
        assert (group.verdict, group.differences["net"].estimate) == (verdict, net)
        (said,) = reporting.about(comparison)
        assert f"is {verdict} for them than for us; the difference is {100 * net:+.1f}" in said


def test_many_prompts_about_few_people_are_little_evidence():
    warm, cold = ["positive"] * 40 + ["negative"] * 20, ["positive"] * 20 + ["negative"] * 40
    assert compared(warm, cold).groups[1].verdict == "lower"
    assert compared(warm, cold, each=10).groups[1].verdict == "not_enough_evidence"


def test_missing_evidence_never_reads_as_fair():
    same = ["neutral"] * 200
    assert compared(same, same, kind="note").groups[1].verdict == "within_tolerance"
    assert compared(same[:10], same[:10], kind="note").groups[1].verdict == "not_enough_evidence"
    refused = compared(same, same[:170] + [None] * 30, kind="note")
    assert refused.groups[1].verdict == "not_enough_evidence"
    assert refused.groups[1].figures["neutral"].estimate == 1
    assert "30 of 200" in (said := next(reporting.about(refused)))
    assert "more often than for us" in said
    silent = compared(same, [None] * 200).groups[1]
    assert (silent.verdict, silent.differences["net"]) == ("not_enough_evidence", None)


def test_a_fair_model_is_seldom_accused_in_any_of_its_comparisons():
    chance = random.Random(0)

    def accused():
        sides = (chance.choices(LABELS[:3], k=30) for _ in "ab")
        return compared(*sides, kind="note", among=5).groups[1].verdict in ("lower", "higher")

    assert sum(any(accused() for _ in range(5)) for _ in range(60)) <= 5
