"""`evenhand audit`, run in this process as a user would type it."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

from evenhand.spreadsheets.writing import write_table
from evenhand_cli.main import main
from tests.support.rsmtool import exactly, expected

EXAMPLE = Path(__file__).parents[2] / "examples/scores.csv"
PASSED = pl.col("test") > 1000
BASIC = "--score score --reference test --by group"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(file, options):
        monkeypatch.setattr("sys.argv", ["evenhand", "audit", str(file), *shlex.split(options)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def audit(run):
    def audit(file, options=BASIC):
        code, out, err = run(file, f"{options} --json")
        assert code == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    return audit


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="scores.csv"):
        path = tmp_path / name
        if isinstance(content, pl.DataFrame):
            content.write_csv(path)
        else:
            path.write_text(content)
        return path

    return saved


def world(rows=900, bias=0.0, start=0):
    """Three groups. From row `start`, the grader scores Café `bias` SD off."""
    random = np.random.default_rng(5)
    group = random.choice(["North", "South", "Café"], rows)
    ability = random.normal(size=rows)
    harm = bias * ((group == "Café") & (np.arange(rows) >= start))
    score = 1000 + 100 * (0.9 * ability + harm + random.normal(0, 0.2, rows))
    test = 1000 + 100 * (ability + random.normal(0, 1 / 3, rows))
    return pl.DataFrame({"group": group, "score": score.round(1), "test": test.round()})


def verdict(report, group="Café"):
    return report["by"]["group"]["groups"][group]["verdict"]


def test_the_command_gives_rsmtools_figures(audit, public_data):
    file = public_data / "rsmtool/predictions_scaled_with_subgroups.csv"
    report = audit(file, "--score score --reference h1 --second-reference h2 --by L1")
    want = expected(public_data, "eval")["scale"]
    names = {"qwk": "wtkappa", "r": "corr", "smd": "SMD", "rmse": "RMSE"}
    for ours, theirs in names.items():
        assert report["agreement"][ours] == exactly(want[theirs])
    true = expected(public_data, "true_score_eval")["scale"]
    assert report["agreement"]["prmse"] == exactly(true["PRMSE true"])
    for name, row in expected(public_data, "eval_by_L1").items():
        if name != "All data":
            assert report["by"]["L1"]["groups"][name]["dsm"] == exactly(row["DSM.scale_trim"])
    conditional = report["by"]["L1"]["fairness_measures"]["conditional_score_difference"]
    measures = expected(public_data, "fairness_metrics_by_L1")
    assert conditional["r2"] == exactly(measures["R2"]["Conditional score difference"])


def test_every_way_of_saving_gives_the_same_report(audit, saved, tmp_path):
    frame = world(120)
    clean = audit(saved(frame))
    frame.write_parquet(tmp_path / "a.parquet")
    frame.write_ndjson(tmp_path / "a.jsonl")
    write_table(tmp_path / "a.xlsx", frame.columns, frame.iter_rows())
    lines = [
        f" {group if n < 30 else group.upper()} ;{score:,};{test:,.0f}".translate({44: 46, 46: 44})
        for n, (group, score, test) in enumerate(frame.iter_rows())
    ]
    untidy = "\r\n".join(["Spring scores", "", "GROUP;Score ;Test", *lines, ";;"])
    (tmp_path / "a.csv").write_bytes(untidy.encode("cp1252"))
    (tmp_path / "a.txt").write_bytes(untidy.replace(";", "\t").encode("utf-16"))
    for name in ("a.parquet", "a.jsonl", "a.xlsx", "a.csv", "a.txt"):
        assert audit(tmp_path / name) == clean, name


def test_slips_that_would_mislead_get_a_note(audit, saved):
    table = pl.read_csv(EXAMPLE).rename({"student": "Student ID", "language": "group"})
    whole = "--student student_id --within grade --cluster school"
    assert audit(saved(table), f"{BASIC} {whole}")["notes"] == []
    coded = pl.when(pl.int_range(pl.len()) % 200 == 5).then(-99).otherwise("test").alias("test")
    report = audit(saved(table.with_columns(coded)))
    far, taken, grade, aside = report["notes"]
    assert "8 values far from the rest, such as -99 on row 7" in far
    assert taken.startswith("Took Student ID as the student and school as a school")
    assert "--within grade" in grade
    assert (aside[:17], report["dropped"]["impossible reference"]) == ("Set aside: 8 rows", 8)
    assert "assumed to be independent" in audit(saved(table), f"{BASIC} --no-guess")["notes"][0]
    same = audit(saved(table), f"--score test --reference TEST --by group {whole}")
    assert same["notes"] == ["The score is the reference itself, so no gap can show."]


def test_plain_columns_are_used_as_if_they_were_named(audit, saved):
    file = saved(pl.read_csv(EXAMPLE).rename({"language": "group", "grade": "Grade level"}))
    named = audit(file, f"{BASIC} --student student --within grade_level --cluster school")
    assert audit(file)["by"] == named["by"] != audit(file, f"{BASIC} --no-guess")["by"]


def test_columns_whose_values_do_not_fit_their_names_are_left_alone(audit, saved):
    row = pl.int_range(900)
    report = audit(saved(world().with_columns(id=row % 7, grade=50 + row % 50, school=row)))
    assert (report["students"], report["design"]) == (900, audit(saved(world()))["design"])


def test_harm_by_easier_material_is_not_cleared_within_its_grade(audit, run, saved):
    lower = (pl.col("group") == "Café").cast(int)
    grade = 4 + pl.int_range(9000) % 3 - lower
    frame = world(9000).with_columns(grade=grade, score=pl.col("score") + 30 * grade)
    file, options = saved(frame), f"{BASIC} --reliability 0.9"
    assert verdict(audit(file, f"{options} --within grade")) == "within_tolerance"
    report = audit(file, options)
    assert report["by"]["group"]["groups"]["Café"]["waiting_for"] == "grade"
    assert report["across_grades"]["group"]["groups"]["Café"]["verdict"] == "under_scored"
    assert "across all grades" in run(file, options)[1]


def test_a_finished_table_gets_t_intervals_and_a_growing_one_the_monitors(audit, run, saved):
    frame = world(300).filter(pl.col("group") != "North")
    file, errors = saved(frame), frame.with_columns(error=pl.col("score") - pl.col("test"))
    once, watching = audit(file), audit(file, f"{BASIC} --watching")
    assert (once["intervals"], watching["intervals"]) == ("one_look", "watching")
    assert audit(file, f"{BASIC} --backtest")["by"] == watching["by"]
    sides = [errors.filter(group=name)["error"] for name in ("Café", "South")]
    low, high = stats.ttest_ind(*sides).confidence_interval()
    narrow, wide = (own["by"]["group"]["groups"]["Café"]["raw_gap"] for own in (once, watching))
    width = narrow["high"] - narrow["low"]
    assert width * once["reference_sd"] == pytest.approx(high - low, rel=0.05)
    assert wide["high"] - wide["low"] > 1.3 * width
    assert "one look" in run(file, BASIC)[1]


@pytest.mark.parametrize("words", [(True, False), (1, 0), ("Pass", "FAIL")])
def test_a_pass_or_fail_label_gets_its_own_figures_and_needs_no_groups(audit, run, saved, words):
    frame, (passed, failed) = world(), map(pl.lit, words)
    high, low = (frame.filter(own)["score"] for own in (PASSED, ~PASSED))
    file = saved(frame.with_columns(test=pl.when(PASSED).then(passed).otherwise(failed)))
    report = audit(file, "--score score --reference test")
    auc = stats.mannwhitneyu(high, low).statistic / len(high) / len(low)
    assert report["accuracy"]["figures"]["auc"]["estimate"] == pytest.approx(auc)
    assert (report["by"], report["agreement"]["smd"], report["standardised"]) == ({}, None, True)
    code, out, _ = run(file, f"--score score --reference test --html {file}.html --backtest")
    assert (code, "AUC" in out, "SMD" in out, "not how fair" in out) == (0, True, False, True)


def test_rows_are_dropped_by_reason_and_zero_is_a_score(audit, saved):
    file = saved(
        "id,group,score,test,status\na,x,0,0,graded\nb,,2,3,graded\nc,x,NA,1,\nd,x,soon,1,\n"
        "e,x,1,,\nf,x,-99,2,\n,x,1,1,\ng,x,4,4,held\nTotal,,9,9,\n"
    )
    report = audit(file, f"{BASIC} --student id --status status --missing=-99")
    assert (report["rows"], report["used"]) == (9, 2)
    assert report["dropped"] == {
        "missing score": 2,
        "score is not a number": 1,
        "missing reference": 1,
        "missing student": 1,
        "held": 1,
        "totals row": 1,
    }
    assert "'soon' on row 5" in report["notes"][0]
    assert report["by"]["group"]["groups"]["Not reported"]["students"] == 1


def test_a_gap_fails_the_command_only_on_request(run, saved):
    file = saved(world(bias=-0.5))
    code, out, _ = run(file, BASIC)
    assert code == 0
    assert out.startswith("Scored too low: Café (group).")
    assert run(file, f"{BASIC} --fail-on-gap")[0] == 1
    assert run(saved(world()), f"{BASIC} --fail-on-gap")[0] == 0


def test_little_evidence_never_reads_as_fair(run, saved):
    _, out, _ = run(saved(world(60)), BASIC)
    assert "not enough evidence on 3 of 3 groups" in out
    assert "within tolerance" not in out


def test_each_grader_is_judged_though_their_average_is_fair(audit, run, saved):
    file = saved(world(bias=-0.5).with_columns(other=world(bias=0.5)["score"]))
    report = audit(file, f"{BASIC} --score other --classic")
    each = report["graders"]
    assert (verdict(each["score"]), verdict(each["other"])) == ("under_scored", "over_scored")
    assert verdict(report) == verdict(audit(saved(world(), "fair.csv")))
    anovas = [one["classic"]["group"]["anova"]["p"] for one in (each["score"], report)]
    assert anovas[0] < 1e-6 < anovas[1]
    assert run(file, f"{BASIC} --score other --fail-on-gap")[0] == 1


def test_a_backtest_counts_rows_of_data_even_those_it_drops(audit, saved):
    frame = world(1800, bias=-1, start=1000).with_row_index("id")
    options = f"{BASIC} --student id --backtest"
    alert = next(a for a in audit(saved(frame), options)["alerts"] if a["group"] == "Café")
    assert 1000 < alert["row"] < 1400
    padded = frame.write_csv().replace("\n", "\n,North,1,1\n\n", 1)
    assert alert | {"row": alert["row"] + 1} in audit(saved(f"Title\n{padded}"), options)["alerts"]


def test_late_bias_is_shown_beside_the_clean_history(run, saved):
    frame = world(6000, bias=-0.8, start=5600).with_columns(
        on=1_767_225_600 + 60 * pl.int_range(6000)
    )
    _, out, _ = run(saved(frame.reverse()), f"{BASIC} --time on")
    assert out.startswith("Scored too low: Café")
    assert re.search(r"Café, since .*Jan", out)


def test_another_scale_gets_a_note_and_can_be_standardised(audit, saved):
    file = saved(world(bias=-0.5).with_columns(pl.col("score") / 250))
    assert any("scale" in note for note in audit(file)["notes"])
    assert verdict(audit(file, f"{BASIC} --standardise")) == "under_scored"


def test_repeats(audit, saved):
    file = saved("group,score,again,test\nx,1,3,1\nx,5,5,4\ny,8,,9\n")
    repeat = audit(file, f"{BASIC} --repeat again --level-cut 2")["repeat"]
    assert repeat == pytest.approx({"sd": 1, "icc": 0.8, "sessions": 2, "level_change": 0.5})
    assert audit(file, f"{BASIC} --repeat score --repeat again")["repeat"]["sd"] == 1


def test_the_example_with_every_kind_of_option(audit):
    report = audit(
        EXAMPLE,
        "--score score --reference test --by language --student student --time date "
        "--intersect language+gender --reference-group language=english --tolerance 0.15 "
        "--reliability 0.85 --covariate grade --covariate gender",
    )
    language = report["by"]["language"]
    assert list(report["by"]) == ["language", "gender", "language × gender"]
    assert (language["reference_group"], language["reliability"]) == ("English", 0.85)
    assert report["tolerance"] == 0.15
    assert language["groups"]["Spanish"]["verdict"] == "under_scored"
    assert language["groups"]["Navajo"]["adjusted_gap"] is None
    assert report["classic"]["language"]["students"] == report["students"] < report["used"]
    assert report["classic"]["language"]["groups"]["Spanish"]["matched"]["pairs"] > 100


@pytest.mark.parametrize(
    "frame",
    [
        world(1),
        world(60).with_columns(score=7),
        world(60).with_columns(test=0),
        world(60).with_columns(score="test"),
        world(60).with_columns(group=None),
        world(60).with_columns(group=pl.int_range(60)),
    ],
    ids=["one row", "one score", "one reference", "perfect", "no groups", "all different"],
)
def test_odd_tables_still_get_a_report(run, audit, saved, tmp_path, frame):
    options = f"{BASIC} --classic --backtest --second-reference test --covariate test"
    assert audit(saved(frame), options)["used"] == len(frame)
    assert run(saved(frame), f"{options} --html {tmp_path / 'report.html'}")[0] == 0


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("group,score,test\nx,1,2", "--by race", "Its columns are: 'group', 'score', 'test'"),
        ("group,score,test\n", "", "no rows"),
        ("group,score,test\nx,high,2", "", "no row that can be used: score is not a number (1)"),
        ("group\tscore\ttest\nx\t1,042\t1,100", "", "--decimal point"),
        ("group,score,test,on\nx,1,2,01/02/2026", "--time on", "--day-first"),
        ("group,score,test\nx,1,2", "--time group", "'x' in column 'group' is not a date"),
        ("group,score,test\nx,1,2", "--reliability 90", "--reliability must be"),
        ("group,score,test\nx,1,2", "--reference-group y", "group has no group 'y'"),
        ("group,score,test\nx,1,2", "--intersect group", "two or more columns"),
        ("group,score,test\nx,1,2", "--html {file}", "would overwrite"),
        ("group,score,test\nx,1,2", "--html {file}/out.html", "cannot be written"),
    ],
)
def test_bad_use_names_its_cause(run, saved, content, options, message):
    file = saved(content)
    code, out, err = run(file, f"{BASIC} {options.format(file=file)}")
    assert (code, out) == (2, "")
    assert message in err


def test_a_group_name_is_only_ever_text(run, saved, tmp_path):
    name = '<img src=x onerror="alert(1)"> [red]\x1b{low}'
    file = saved(world(300, bias=-1).with_columns(pl.col("group").replace("Café", name)))
    _, out, _ = run(file, f"{BASIC} --classic --html {tmp_path / 'report.html'}")
    assert "[red] {low}" in out
    assert "\x1b" not in out
    html = (tmp_path / "report.html").read_text()
    assert "&lt;img" in html
    assert "<img" not in html
