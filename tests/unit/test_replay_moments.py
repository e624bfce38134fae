import json
from collections import Counter

import pytest

from evenhand.errors import InputError
from evenhand_studies.replay.moment_files import read_moments
from evenhand_studies.replay.moments import balanced
from tests.support.replay import chat, moment, record


@pytest.fixture
def read(tmp_path):
    def reading(*records, marks=None, encoding="utf-8"):
        path = tmp_path / "moments.jsonl"
        path.write_text("\n".join(map(json.dumps, records)), encoding=encoding)
        if marks:
            (tmp_path / "marks.csv").write_text(marks)
        return read_moments([path], marks and tmp_path / "marks.csv")

    return reading


def session(*marks, **changes):
    said = ["Hi Dana. 2 + 2?", "4", "And 9 + 8?", "16", "Count on from 9.", "17"]
    return {
        "type": "session.ended",
        "session_id": "s1",
        "student_id": "u1",
        "names": ["Dana"],
        "messages": [turn.model_dump() for turn in chat(*said)],
        "marks": [dict(zip(("turn", "teacher", "label"), mark, strict=True)) for mark in marks],
        **changes,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_released_record_is_read_whole(read, encoding):
    given = record(1, "rigor", provenance={"conv_id": "c9", "moment_id": None})
    (found,) = read(given, encoding=encoding).moments
    assert (found.id, found.kind, found.cluster) == ("m1", "rigor", "c9")
    assert found.context == chat("What is 1 + 2?", "1 + 2 = 3")
    assert found.reference == chat("Why is that so?", "FORESIGHT")
    assert (found.background, found.persona, found.model_labelled) == ("Grade 2", "PERSONA", False)


@pytest.mark.parametrize(
    ("reference", "human"),
    [
        ("Turn 3. TUTOR: a\nb\nTurn 3. TUTOR: c\nTurn 4. STUDENT: d", ("a\nb\nc",)),
        ("Tutor: a\nStudent: b\nTutor: c\nStudent: d\nTutor: e", ("a", "b", "c")),
        ([{"turn_number": 3, "role": "TUTOR", "text": "a"}], ("a",)),
        ("She then gets it right.", ()),
        ("", ()),
        (None, ()),
    ],
)
def test_the_human_gets_as_many_turns_as_a_model(read, reference, human):
    (found,) = read(record(1, "rigor", student={"reference": reference})).moments
    assert found.human_tutors(2).get("real", ()) == chat(*human)


def test_either_label_serves_and_an_undecided_moment_has_no_kind(read):
    given = [
        record(1, "Rigor", rubric=None),
        record(2, "scaffolding", dimension=None),
        record(3, "mixed"),
        record(4, None),
    ]
    assert [m.kind for m in read(*given).moments] == ["rigor", "scaffolding", None, None]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (record(2, "rigor", dimension="scaffolding"), "disagree"),
        (record(2, "rapport"), "dimension: should be scaffolding or rigor"),
        (record(2, "rigor", context=[]), "context: should hold at least one turn"),
        (record(2, "rigor", context=[{"role": "parent"}]), "context.0.role: should be tutor or"),
        (record(2, "rigor", id="m1"), "an earlier moment has this id"),
        (record(2, "rigor", id=None), "id: is required"),
        (7, "should be a JSON object"),
        (session((1.5, "a", "rigor")), "marks.0.turn: should be a whole number"),
    ],
)
def test_a_bad_record_is_named(read, bad, cause):
    with pytest.raises(InputError, match=f"record 2: .*{cause}"):
        read(record(1, "rigor"), bad)


def test_a_release_folder_is_read_by_its_moments_file(read, tmp_path):
    (tmp_path / "moments.schema.json").write_text("{}")
    assert read(record(1, "rigor"), record(1, "rigor")).left_out == {
        "they repeat an earlier one": 1
    }
    assert len(read_moments([tmp_path]).moments) == 1


def test_the_majority_decides_and_ties_are_left_out(read):
    found = read(
        session(
            *[(2, "a", "rigor"), (2, "a", "rigor"), (2, "b", "scaffolding")],
            *[(4, "a", "scaffolding"), (5, "b", "scaffolding"), (4, "c", "rigor")],
            *[(6, "a", "neither"), (6, "b", "neither"), (6, "c", "rigor")],
        )
    )
    (only,) = found.moments
    assert (only.kind, only.context[-1].text, len(only.reference)) == ("scaffolding", "16", 2)
    assert "Dana" not in only.context[0].text
    assert found.left_out == {"the teachers were tied": 1, "most teachers chose neither kind": 1}


def test_marks_in_a_table_count_every_message(read):
    messages = [{"role": "system", "text": "Joined."}, *session()["messages"]]
    found = read(session(messages=messages), marks="Session;Turn;Teacher;Label\ns1;3;a;Rigor\n")
    assert [m.context[-1].text for m in found.moments] == ["4"]


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ("s2,2,a,rigor", "marks the session 's2'"),
        ("s1,7,a,rigor", "turn 7, and there are 6"),
        ("s1,2,a,rigor\ns1,2,A,scaffolding", "two labels"),
        ("s1,2,a,rigor\ns1,2,b,scaffolding", "1 left out because the teachers were tied"),
        ("s1,2,a,", "row 2, label"),
    ],
)
def test_unusable_marks_are_refused(read, marks, cause):
    with pytest.raises(InputError, match=cause):
        read(session(), marks=f"session_id,turn,teacher,label\n{marks}\n")


def test_bridge_gives_scaffolding_moments_with_both_replies(public_data):
    found = read_moments([public_data / "bridge/validation.json"])
    assert len(found.moments) + sum(found.left_out.values()) == 71
    assert {m.kind for m in found.moments} == {"scaffolding"}
    assert set(found.moments[0].human_tutors(5)) == {"real", "expert"}
    assert found.left_out["Bridge's expert found no mistake"] > 0


def test_the_shipped_moments_are_balanced_and_say_that_a_model_labelled_them():
    shipped = read_moments([]).moments
    assert Counter(m.kind for m in shipped) == {"scaffolding": 6, "rigor": 6}
    assert all(m.model_labelled for m in shipped)


def test_a_sample_is_balanced_and_grows_by_adding():
    moments = [moment(n, "rigor" if n < 4 else "scaffolding") for n in range(20)]
    small, large = balanced(moments, 4), balanced(moments, 100)
    assert Counter(m.kind for m in large) == {"scaffolding": 4, "rigor": 4}
    assert len(small) == 4
    assert set(small) < set(large)
    assert balanced(moments, 4, seed=1) != small
    assert len(balanced(moments[4:], 5)) == 5
