"""Records and decisions on their way into and out of real Label Studio."""

import csv
import json

import pytest
from playwright.sync_api import expect

from litscreen.records.reading import read_files
from litscreen.rounds.state import learning_labels
from litscreen.store.projects import project_by_id
from tests.records import samples
from tests.records.samples import SECOND, TITLE, ris
from tests.support.browser import open_stream
from tests.support.team import Project, conflicts_project

EARLIER = (
    ris("TI  - Mint tea after dental surgery", "N1  - ASReview_relevant")
    + ris(
        "TI  - Ginger in sea sickness",
        'N1  - RAYYAN-INCLUSION: {"A"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong population',
    )
    + ris("TI  - Lemon scent", 'N1  - RAYYAN-INCLUSION: {"A"=>"Excluded", "B"=>"Included"}')
)
UPDATE = samples.delimited(
    ";", [samples.HEADER, samples.ROWS[0], ["Ginger at home"], ["Editorial"]]
)
FIRST_LETTER_AT = """element => {
    const range = document.createRange(), box = element.getBoundingClientRect();
    const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    range.setStart(text, 0);
    range.setEnd(text, 1);
    return (range.getBoundingClientRect().left - box.left) / box.width;
}"""
MARKUP = '<img src=x onerror="window.ran=1"><b>bold</b> & $title ${abstract} {{x}} p<0.05'


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio)


def create(backend, *files, question="Does ginger prevent nausea?", criteria=""):
    result = backend.cli("create", *files, "--question", question, "--criteria", criteria, "--json")
    return json.loads(result.stdout)["project"]


def task_ids(user, project):
    return {task["data"]["title"]: task["id"] for task in user.tasks(project)}


def exported(backend, project, path):
    backend.cli("export", project, "-o", path)
    return {record.title: record for record in read_files([path]).records}


def decisions(records):
    return {title: record.imported for title, record in records.items()}


def test_mixed_exports_become_one_task_for_each_publication(backend, label_studio, save):
    pubmed = samples.MEDLINE.replace(SECOND, "Only in PubMed")
    files = save(pubmed, "pubmed.nbib"), save(samples.RIS, "a.txt"), save(EARLIER, "earlier.ris")
    project, user = create(backend, *files), label_studio.admin
    tasks = {task["data"]["title"]: task for task in user.tasks(project)}
    assert len(tasks) == 6
    sources = tasks[TITLE]["meta"]["litscreen"]["sources"]
    assert [source["file"] for source in sources] == ["pubmed.nbib", "a.txt"]
    served = set()
    while task := user.next_task(project):
        served.add(task["data"]["title"])
        user.decide(task["id"], "Exclude")
    assert served == {TITLE, SECOND, "Only in PubMed", "Lemon scent"}


def test_add_brings_only_new_publications_and_twice_changes_nothing(backend, label_studio, save):
    project, user = create(backend, save(samples.RIS, "search.txt")), label_studio.admin
    user.decide(task_ids(user, project)[TITLE], "Include")
    update = save(UPDATE, "search.txt"), save(EARLIER, "earlier.ris")

    def snapshot():
        return [
            (task["id"], task["data"], task["meta"], [a["id"] for a in task["annotations"]])
            for task in sorted(user.tasks(project), key=lambda task: task["id"])
        ]

    backend.cli("add", project, *update)
    after_once = snapshot()
    assert len(after_once) == 7
    assert [data["title"] for _, data, _, _ in after_once].count(TITLE) == 1
    assert user.next_task(project)["data"]["title"] == "Ginger at home"
    backend.cli("add", project, *update)
    assert snapshot() == after_once


def test_a_marked_duplicate_counts_once_and_is_no_exclude(backend, label_studio, save, tmp_path):
    project, user = create(backend, save(samples.RIS)), label_studio.admin
    tasks = task_ids(user, project)
    user.decide(tasks[TITLE], "Include")
    user.decide(tasks[SECOND], "Duplicate")
    backend.cli("export", project, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["litscreen_decision"], row["asreview_label"]) for row in csv.DictReader(file)]
    assert rows == [("include", "1"), ("duplicate", "")]
    store = backend.engine.store
    stored = project_by_id(store, project)
    assert learning_labels(store, stored.key) == {tasks[TITLE]: True}


@pytest.mark.parametrize(
    "extension", ["ris", *(pytest.param(e, marks=pytest.mark.slow) for e in ("csv", "xlsx"))]
)
def test_export_then_create_keeps_every_decision(backend, label_studio, save, tmp_path, extension):
    files = save(samples.RIS, "a.ris"), save(EARLIER, "b.ris"), save(UPDATE, "c.csv")
    project, user = create(backend, *files), label_studio.admin
    tasks = task_ids(user, project)
    user.decide(tasks[TITLE], "Maybe", note="=ask the authors")
    user.decide(tasks[SECOND], "Exclude", reasons=["Wrong intervention", "Off topic"])
    user.decide(tasks["Editorial"], "Duplicate")
    first = exported(backend, project, path := tmp_path / f"first.{extension}")
    assert {
        title: d and (d.choice, d.reasons, d.note) for title, d in decisions(first).items()
    } == {
        TITLE: ("maybe", (), "=ask the authors"),
        SECOND: ("exclude", ("Wrong intervention", "Off topic"), ""),
        "Editorial": ("duplicate", (), ""),
        "Mint tea after dental surgery": ("include", (), ""),
        "Ginger in sea sickness": ("exclude", ("wrong population",), ""),
        "Lemon scent": None,
        "Ginger at home": None,
    }
    assert first[TITLE].fields["AD"] == "A hospital"
    second = exported(backend, create(backend, path), tmp_path / f"second.{extension}")
    assert decisions(second) == decisions(first)
    assert user.email in str(second[TITLE].fields["earlier_votes"])
    backend.cli("add", project, path)
    assert task_ids(user, project) == tasks


def test_reviewers_read_plain_text_in_its_direction_and_the_export_keeps_the_original(
    backend, label_studio, save, page, tmp_path
):
    title, abstract = (
        "تأثير CO<sub>2</sub> على النوم.",
        "<p>أُجريت تجربة (p&lt;0.05).</p><p>Second part.</p>",
    )
    file = save(json.dumps({"title": title, "abstract": abstract}))
    project = create(backend, file)
    backend.cli(
        "add", project, save(json.dumps({"title": title, "abstract": abstract, "year": 2020}))
    )
    open_stream(page, label_studio.admin, project)

    expect(page.locator(".record h2")).to_have_text("تأثير CO2 على النوم.", timeout=60_000)
    assert page.locator(".abstract").inner_text().strip() == "أُجريت تجربة (p<0.05).\nSecond part."
    for text in (".record h2", ".abstract .lsf-richtext__container"):
        assert page.locator(text).evaluate(FIRST_LETTER_AT) > 0.9
    [record] = exported(backend, project, tmp_path / "out.csv").values()
    assert (record.title, record.abstract) == (title, abstract)


def test_if_every_copy_is_marked_as_a_duplicate_one_comes_back(backend, label_studio, save):
    titles = ["Ginger for nausea after surgery", "Ginger for nausea after surgery: a trial"]
    titles += ["Garlic for nausea after surgery", "Mint tea at sea", "Mint tea at sea: a survey"]
    file = save("".join(ris(f"TI  - {title}") for title in titles))
    project, user = Project(backend, create(backend, file)), label_studio.admin
    tasks = [task_ids(user, project.id)[title] for title in titles]
    for task in (tasks[0], tasks[1], tasks[4]):
        user.decide(task, "Duplicate")
    assert [project.entry(task).decision for task in tasks] == [
        *("conflict", "duplicate", "unread", "unread", "duplicate")
    ]

    served = user.next_task(conflicts_project(project.engine, project.id))
    assert "Every copy" in served["data"]["notice"]
    user.decide(served["id"], "Include")
    assert (project.summary.prisma.sought, project.summary.prisma.duplicates) == (1, 2)


def test_markup_and_dollar_signs_stay_text_on_the_page(backend, label_studio, save, page):
    record = {name: f"{name} {MARKUP}" for name in ("title", "abstract", "authors", "journal")}
    record["abstract"] = "=1+1 " + record["abstract"]
    question, criteria = f"$title costs {MARKUP}?", f'$abstract "/><Image value="x"/> {MARKUP}'
    project = create(backend, save(json.dumps(record)), question=question, criteria=criteria)
    open_stream(page, label_studio.admin, project)
    screening = page.locator(".screening")
    # A config has no escape for "$", so there it stands between invisible word joiners.
    in_config = [text.replace("$", "\u2060$\u2060") for text in (question, criteria)]
    plain = [
        text.replace(MARKUP, "bold & $title ${abstract} {{x}} p<0.05") for text in record.values()
    ]
    for text in (*plain, *in_config):
        expect(screening).to_contain_text(text, timeout=60_000)
    assert screening.locator("img[src='x'], b:text-is('bold')").count() == 0
    assert page.evaluate("window.ran") is None
