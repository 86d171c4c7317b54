"""Run the examples of docs/python-api.md as the page has them, and those of the last release."""

import ast
import inspect
import pkgutil
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import litscreen
import screeners
from litscreen import Project, read_files, write_records
from litscreen.demo.sample import QUESTION, sample_review
from screeners import Question, load_screener
from tests.support.backend import as_environment

PAGE = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text("utf-8")
RELEASED = Path(__file__).with_name("examples-0.1.0.md").read_text("utf-8")
both_versions = pytest.mark.parametrize("page", [PAGE, RELEASED], ids=["today", "released"])


def example(page, heading):
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    (code,) = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    return code


def run(code, **names):
    exec(code, names)
    return names


@pytest.fixture
def exports(tmp_path, monkeypatch):
    """12 records from PubMed and 10 from Embase. Four are in both, and one more looks so."""
    monkeypatch.chdir(tmp_path)
    records = [
        replace(record, authors=f"Author{number}, A", doi=f"10.1000/{number}")
        for number, record in enumerate(sample_review(17).records)
    ]
    Path("pubmed.nbib").write_text(
        "".join(
            f"PMID- {number}\nTI  - {r.title}\nAB  - {r.abstract}\nFAU - {r.authors}\n"
            f"DP  - {r.year}\nJT  - {r.journal}\nAID - {r.doi} [doi]\n\n"
            for number, r in enumerate(records[:12], 1)
        )
    )
    look_alike = replace(records[0], id="other", journal="Meeting Abstracts", doi="10.2000/1")
    write_records("embase.ris", [*records[8:], look_alike])


@pytest.fixture(scope="module")
def module_backend(start_module_backend, label_studio):
    return start_module_backend(label_studio)


@pytest.fixture
def serving(module_backend, monkeypatch):
    for name, value in as_environment(module_backend.settings).items():
        monkeypatch.setenv(name, value)


def test_every_example_on_the_page_is_run_here():
    source = Path(__file__).read_text("utf-8")
    sections = [part for part in PAGE.split("\n## ") if "```python" in part]
    assert len(sections) == PAGE.count("```python")
    assert [s for s in sections if f'"{s.splitlines()[0]}"' not in source] == []


@pytest.mark.parametrize("package", [screeners, litscreen])
def test_a_package_exports_what_the_page_says(package):
    (row,) = re.findall(rf"^\| `{package.__name__}` \|(.*)", PAGE, re.MULTILINE)
    assert re.findall(r"`(\w+)`", row) == package.__all__
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__


def test_every_dotted_name_on_the_page_exists():
    paths = re.findall(r"`((?:screeners|litscreen)(?:\.\w+)+)", PAGE)
    found = [pkgutil.resolve_name(path).__name__ for path in paths]
    assert found and found == [path.rpartition(".")[2] for path in paths]


def test_the_table_of_calls_has_every_method_of_a_project_and_its_keywords():
    table = PAGE.split("| Call | Does |")[1].split("\n\n")[0]
    calls = "".join(row.split("|")[1] for row in table.strip().splitlines())
    listed = dict(re.findall(r"`(\w+)([^`]*)`", calls))
    shown = set(re.findall(r"project\.(\w+)", PAGE))
    public = {name for name in vars(Project) if not name.startswith("_")}
    assert {*listed, *shown, "by"} == public
    for name, arguments in listed.items():
        for keyword in re.findall(r"(\w+)=", arguments):
            assert keyword in inspect.signature(getattr(Project, name)).parameters, name


@both_versions
def test_ranking(page, capsys):
    made = run(example(page, "Rank records"))
    first, *_, terms = capsys.readouterr().out.splitlines()
    assert re.fullmatch(r"\d+% Walking for depression: a randomised trial", first)
    assert "depression" in terms
    screener, documents = load_screener(), made["documents"]
    question = Question("Does exercise reduce depression in adults?")
    encoded, by_words = (
        screener.prepare(question, documents, vectors).rank({1: False}).scores
        for vectors in (screener.encoder.encode(documents), None)
    )
    assert made["ranking"].scores.tolist() == encoded.tolist() != by_words.tolist()


@both_versions
def test_reading_and_merging(page, exports, capsys):
    run(example(page, "Read, de-duplicate and write records"))
    pubmed, embase, pair = capsys.readouterr().out.splitlines()
    assert pubmed.startswith("pubmed.nbib: 12 records")
    assert embase.startswith("embase.ris: 10 records")
    assert pair.startswith("1 and other")
    assert len(read_files("merged.ris").records) == 18


def test_making_a_review(exports, serving, capsys):
    project = run(example(PAGE, "Make and manage a review"))["project"]
    assert capsys.readouterr().out.splitlines() == [project.url, "6", "Keep screening", "22 4"]
    assert Project.open(project.id).settings.reviewers == 2
    assert "exercise AND depression" in Path("report.html").read_text("utf-8")


def test_making_a_review_as_in_the_release(exports, serving, capsys):
    project = Project.open(run(example(RELEASED, "Make a project"))["project"].id)
    run(example(RELEASED, "A live project").replace(", 4)", f", {project.id})"))
    assert capsys.readouterr().out.splitlines() == [project.url, "6", "Keep screening 0"]
    assert (project.settings.reviewers, project.settings.mode) == (2, "blind")
    assert "Does exercise reduce depression" in Path("report.html").read_text("utf-8")


def test_the_figures_of_stopping_are_those_in_the_comments():
    code = example(PAGE, "Stopping and agreement")
    names, lines = run(code), code.splitlines()
    calls = [lines[node.lineno - 1] for node in ast.parse(code).body if isinstance(node, ast.Expr)]
    stated = [float(re.search(r"# ([\d.]+)", line)[1]) for line in calls]
    assert stated and [round(eval(line, names), 3) for line in calls] == stated


def test_fine_tuning_and_tagging(capsys):
    review = sample_review(300)
    kinds = [[r for r in review.records if review.labels[r.id] == kind] for kind in (True, False)]
    records = [record for pair in zip(*kinds, strict=False) for record in pair][:24]
    documents = [record.document for record in records]
    made = run(
        example(PAGE, "Fine-tuning and PICO spans"),
        documents=documents,
        ranker=load_screener().prepare(Question(QUESTION), documents),
        decisions={row: review.labels[record.id] for row, record in enumerate(records[:20])},
    )
    validation, *spans = capsys.readouterr().out.splitlines()
    assert validation.startswith("On the latest 5 includes and 5 excludes")
    assert np.isfinite(made["log_odds"]).all()
    assert made["log_odds"][::2].mean() > made["log_odds"][1::2].mean()
    assert len(spans) == len(made["log_odds"]) == 24
    assert {"P", "I", "O"} <= {label for line in spans for label, _ in ast.literal_eval(line)}
