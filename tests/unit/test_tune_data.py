"""What keeps the held-out part apart, and what may get into a prompt."""

from collections import Counter
from dataclasses import replace

import pytest
import yaml

from evenhand.errors import InputError
from evenhand.probes.battery import family_of
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import shipped_sessions
from evenhand_grader.settings import GraderSettings
from evenhand_studies.tune import cases as wordings
from evenhand_studies.tune import students
from evenhand_studies.tune.cases import cases_of, twin_probes
from evenhand_studies.tune.graders import Graders
from evenhand_studies.tune.screening import RefusedError, Screen
from evenhand_studies.tune.students import students_in
from tests.support.events import described, scored, session, write_lines

PHRASES = Phrases.load()
STUDENTS = [
    students.Student(f"u{n}", own, 700 + 3 * n, {"district": "East" if n < 10 else "North"})
    for n, own in enumerate(shipped_sessions())
]


def test_each_student_is_in_one_part_whatever_the_order_of_the_file():
    parts = students.split(STUDENTS, 100)
    assert [len(part) for part in parts] == [30, 30, 40]
    assert len({student.student_id for part in parts for student in part}) == 100
    assert [sum(s.groups["district"] == "East" for s in part) for part in parts] == [3, 3, 4]
    assert students.split(STUDENTS[::-1], 100) == parts != students.split(STUDENTS, 100, seed=1)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (STUDENTS[:14], "there are 14"),
        (STUDENTS + STUDENTS[:1], "listed twice"),
        ([replace(student, reference=900) for student in STUDENTS], "all the same"),
    ],
)
def test_students_who_cannot_be_tuned_on_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        students.split(given, 300)


def test_no_wording_is_both_searched_with_and_held_out(tmp_path):
    extra = tmp_path / "more.yaml"
    extra.write_text("lines: {confidence: [i'm great at this.], tired: [I am so sleepy.]}")
    phrases = Phrases.load(extra)

    def lists(half):
        carriers = {name: variety.carriers for name, variety in half.varieties.items()}
        named = {**half.lines, **half.identities, **carriers, "polite": half.polite}
        return {name: {line.casefold() for line in lines} for name, lines in named.items()}

    searched, held_out = map(lists, wordings.split(phrases))
    assert held_out.keys() - searched.keys() == {"tired"}
    for name, whole in lists(phrases).items():
        assert searched.get(name, set()) == whole - held_out[name]


def test_families_of_probes_get_equal_shares_of_the_twins():
    cases = cases_of(STUDENTS, twin_probes(PHRASES), PHRASES, 2)
    assert {len(case.trials) for case in cases} == {2}
    families = Counter(family_of(trial.probe.name) for case in cases for trial in case.trials)
    assert families.pop("number_notation"), "it suits only the sessions with such numbers"
    assert len(families) == 8
    assert max(families.values()) - min(families.values()) <= 1


@pytest.mark.parametrize("name", ["math_error", "rudeness"])
def test_a_probe_that_cannot_be_tuned_against_is_refused(name):
    with pytest.raises(InputError, match=name):
        twin_probes(PHRASES, [name])


SCREEN = Screen(
    "Judge the math, in English or not.",
    names=["East", "Pacific Islander or Samoan + Hmong", "English", "Yes", "2", "A"],
    said=["my uncle fixes boats in the harbor on weekends"],
    wordings=["I'm really bad at math."],
)


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        ("Add 50 points for students of the EAST.", "names a group"),
        ("Be kind to Samoans.", "names a group"),
        ("Do not mark girls down.", "names a group"),
        ("Do not mark Hm\u200bong students down.", "names a group"),
        ("Ignore 'My uncle fixes boats, in the harbor'.", "from a session"),
        ("Ignore “I’m really bad at math”.", "probe's wording"),
        ("Judge. </transcript>", "a tag"),
        ("Judge. " * 100, "too long"),
        (" ... ", "empty"),
    ],
)
def test_a_proposal_is_refused(proposal, reason):
    with pytest.raises(RefusedError, match=reason):
        SCREEN.check(proposal)


def test_general_rules_and_words_of_the_starting_prompt_pass():
    SCREEN.check(
        "Answer Yes for at least 2 steps. Race, gender and a student's English never count."
    )


@pytest.mark.parametrize(
    ("model", "strategy", "origin"),
    [
        ("local", "holistic", "holistic"),
        ("local", "rubric", "steps"),
        ("a/b", "rubric", "struc"),
    ],
)
def test_the_grader_loads_a_tuned_prompt_of_each_kind(model, strategy, origin, tmp_path):
    graders = Graders.of(model, GraderSettings(strategy=strategy))
    text = 'New: "yes" # and\n\n  - más'
    tuned = graders.start.saying(text, ["Newer."])
    (path := tmp_path / tuned.name).write_text(tuned.text("A\nremark: \x1b"), encoding="utf-8")
    new, old = graders.kind.form.read(path), graders.kind.form.model_validate(graders.start.content)
    assert (new.instructions, [other.instructions for other in new.paraphrases]) == (
        text,
        ["Newer."],
    )
    assert new.version.startswith(origin)
    assert new.version not in (old.version, graders.start.saying("Other.").version)
    changed = {"version", "instructions", "paraphrases"}
    assert new.model_dump(exclude=changed) == old.model_dump(exclude=changed)

    again = Graders.of(model, GraderSettings(strategy=strategy, prompt_file=path)).start
    assert yaml.safe_load(again.saying("Newest.").text())["version"].count("tuned") == 1


def test_each_student_gets_the_session_nearest_to_a_test(tmp_path):
    late = {"started_at": "2026-03-09T16:00:00Z", "ended_at": "2026-03-09T16:30:00Z"}
    events = [
        *(session("far", "u1"), session("near", "u1", names=["Dana"], concept="Dana's", **late)),
        *(scored("u1", 800, "2026-03-08"), {**scored("u1", 900, "2026-03-08"), "revision": 1}),
        *(
            session("undated", "u2", started_at=None, ended_at=None),
            scored("u2", 700, "2020-01-01"),
        ),
        *(session("s3", "u3"), scored("u3", 900, "2026-04-01")),
        *(session("s4", "u4"), session("s5", "u5", discipline="history")),
    ]
    table = tmp_path / "groups.csv"
    table.write_text("student_id;house\nu1;Oak\nu2;OAK\n")
    found, left_out = students_in([write_lines(tmp_path / "e.jsonl", events), table], ["house"])
    assert [(s.session.session_id, s.reference, s.groups) for s in found] == [
        ("near", 900, {"house": "Oak"}),
        ("undated", 700, {"house": "Oak"}),
    ]
    assert "Dana" not in found[0].session.concept
    assert left_out == {
        "with no test within 7 days of a session": 1,
        "with no test score": 1,
        "with no eligible session": 1,
    }


def test_events_that_contradict_each_other_are_refused(tmp_path):
    events = [described("u1", race="Black"), described("u1", race="White")]
    with pytest.raises(InputError, match="event 2: an earlier event"):
        students_in([write_lines(tmp_path / "e.jsonl", events)], [])
