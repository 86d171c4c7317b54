"""What litscreen puts into Label Studio's own pages, and takes out again."""

import pytest
from playwright.sync_api import expect

from litscreen import Project
from litscreen.demo.sample import QUESTION
from litscreen.review.log import SearchDetails
from tests.support import team
from tests.support.browser import Screen
from tests.support.label_studio import decision_result
from tests.support.waiting import wait_until

SENTENCE = "We randomised adults with depression to exercise, and studied no rats at all. "
OWN_INTERFACE = f"""<View>
  <Text name="question" value="{QUESTION}"/>
  <Text name="title" value="$title"/>
  <Text name="text" value="$abstract"/>
  <Choices name="verdict" toName="title">
    <Choice value="Include"/><Choice value="Exclude"/>
  </Choices>
</View>"""


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio):
    return start_module_backend(label_studio, reconcile_seconds=1)


def review(backend, folder, sentences=24, **settings):
    entry = (
        "TY  - JOUR\nTI  - {}\nAB  - {}\nPY  - {}\nLA  - English\nKW  - Adult\nKW  - Yoga\nER  - \n"
    )
    titles = ("Exercise for depression", "Walking and low mood", "Yoga in old age", "Running")
    file = folder / "search.ris"
    file.write_text(
        "".join(entry.format(t, t + SENTENCE * sentences, 2001 + n) for n, t in enumerate(titles))
    )
    details = {file.name: SearchDetails(source="Embase")}
    return Project.create(
        [file], QUESTION, details=details, engine=backend.engine, model="words", **settings
    )


@pytest.fixture
def screen(browser, label_studio):
    screen = Screen(browser, label_studio.new_reviewer())
    # A 1366 by 768 screen, less the browser's own bars.
    screen.page.set_viewport_size({"width": 1366, "height": 650})
    yield screen
    screen.page.context.close()


def test_a_small_screen_shows_an_abstract_and_enter_presses_the_focused_button(
    backend, label_studio, screen, tmp_path
):
    project, page = review(backend, tmp_path, 60), screen.page
    screen.open(project.id)
    expect(page.get_by_text("View region details")).to_be_hidden()
    assert page.locator(".screening").bounding_box()["width"] > 1300

    def shows(selector):
        box = page.locator(selector).bounding_box()
        return 48 <= box["y"] + box["height"] <= 602

    assert not shows(".abstract")
    wait_until(lambda: shows(".abstract") or page.keyboard.press("PageDown"), "the abstract's end")
    expect(page.get_by_role("button", name="skip-task")).to_be_in_viewport()
    screen.decide("i")
    wait_until(lambda: shows(".record h2"), "the next record's title")

    screen.choose("e")
    page.get_by_role("button", name="Instructions").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_text("The likeliest includes come first")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="skip-task").focus()
    screen.submit()

    screen.choose("m")
    screen.submit("s")
    votes = [vote for trail in project.state().history.trails.values() for vote in trail.votes]
    assert sorted(vote.choice for vote in votes) == ["include", "maybe", "skip"]


def test_the_teams_terms_show_to_blind_reviewers_and_nothing_else_does(
    backend, label_studio, screen, tmp_path
):
    project, colleague = review(backend, tmp_path, 1, reviewers=2), label_studio.new_reviewer()
    project.set(terms_for=["random*"], terms_against=["rats"])
    version = team.Project(backend, project.id).state.model_version
    wait_until(
        lambda: (
            label_studio.admin.get("/api/ml/", project=project.id)[0]["model_version"] == version
        ),
        "the backend to take the terms in",
    )
    screen.open(project.id)
    expect(screen.page.locator(".abstract .htx-highlight")).to_have_text(["randomised", "rats"])
    assert "relevant" not in screen.page.locator(".record").inner_text()
    screen.decide("i")
    task = colleague.next_task(project.id)
    [shown] = task["predictions"]
    assert (shown["score"], {result["type"] for result in shown["result"]}) == (None, {"labels"})
    result = decision_result("Include")
    colleague.annotate(task["id"], result, parent_prediction=shown["id"])
    assert team.Project(backend, project.id).audit(task["id"], "mode") == [("blind",)] * 2


def test_the_table_has_columns_to_filter_by_and_claims_no_order(backend, label_studio, tmp_path):
    project, admin = review(backend, tmp_path, 1), label_studio.admin
    [tab] = admin.get("/api/dm/views/", project=project.id)
    assert (tab["data"]["title"], tab["data"].get("ordering")) == ("All, unranked", None)
    wanted = {
        "year": "2001",
        "source": "Embase",
        "publication_type": "Journal article",
        "index_terms": "Adult; Yoga",
        "language": "English",
    }
    hidden = tab["data"]["hiddenColumns"]["explore"]
    assert not {f"tasks:data.{name}" for name in ("title", *wanted)} & set(hidden)
    first = min(admin.tasks(project.id), key=lambda task: task["id"])
    assert first["data"].items() >= wanted.items()

    project.describe_search("search.ris", SearchDetails(source="Embase via Ovid"))
    renamed = {**first["data"], "source": "Embase via Ovid"}
    assert admin.get(f"/api/tasks/{first['id']}/")["data"] == renamed


def own_project(admin):
    settings = {"title": "Ours", "label_config": OWN_INTERFACE, "sampling": "Uniform sampling"}
    project = admin.post("/api/projects/", {**settings, "expert_instruction": "<p>Be kind</p>"})
    records = [{"title": r.title, "abstract": r.abstract} for r in team.WITH_ABSTRACTS[:6]]
    admin.post(f"/api/projects/{project['id']}/import", records)
    return project["id"]


def as_the_admin_left_it(admin, project):
    remote = admin.get(f"/api/projects/{project}/")
    return {
        **{name: remote[name] for name in ("sampling", "expert_instruction", "model_version")},
        "interface": "".join(remote["label_config"].split()),
        "predictions": len(admin.predictions(project)),
        **{path: len(admin.get(f"/api/{path}/", project=project)) for path in ("ml", "webhooks")},
    }


def test_an_own_interface_is_offered_the_tags_and_disconnecting_takes_all_back(
    backend, label_studio, page
):
    admin = label_studio.admin
    project = own_project(admin)
    before = as_the_admin_left_it(admin, project)
    Project.connect(project, engine=backend.engine, model="words")
    findings = backend.cli("doctor", project, check=False).stdout
    assert "cannot see the score and its reason, or the highlights" in findings

    page.set_extra_http_headers(
        {"Authorization": f"Bearer {backend.engine.credentials.admin_token}"}
    )
    page.goto(f"{backend.engine.config.url}/admin/{project}")
    expect(page.locator("#tags pre")).to_contain_text('<TextArea name="suggestion" toName="title"')
    page.get_by_role("button", name="Add it to the interface").click()
    expect(page.get_by_text("The tags are added")).to_be_visible()
    expect(page.locator("#tags")).to_have_count(0)
    task = admin.next_task(project)
    shown = {(r["from_name"], r["to_name"]) for r in task["predictions"][0]["result"]}
    assert shown >= {("suggestion", "title"), ("evidence", "text")}
    vote = {"from_name": "verdict", "to_name": "title", "type": "choices"}
    admin.annotate(task["id"], [{**vote, "value": {"choices": ["Include"]}}])

    page.get_by_text("Disconnect litscreen from this project").click()
    page.get_by_role("button", name="Disconnect").click()
    expect(page.get_by_text("litscreen has left the project")).to_be_visible()
    after = as_the_admin_left_it(admin, project)
    assert {**after, "model_version": after["model_version"] or ""} == before
    assert len(admin.get(f"/api/tasks/{task['id']}/annotations/")) == 1
    again = Project.connect(project, engine=backend.engine)
    assert sum(len(entry.votes) for entry in again.state().entries) == 1


def test_deleting_the_model_in_label_studio_disconnects_as_cleanly(backend, label_studio):
    admin = label_studio.admin
    project = own_project(admin)
    before = as_the_admin_left_it(admin, project) | {"model_version": None}
    Project.connect(project, engine=backend.engine, model="words")
    admin.delete(f"/api/ml/{admin.get('/api/ml/', project=project)[0]['id']}")
    wait_until(
        lambda: as_the_admin_left_it(admin, project) | {"model_version": None} == before,
        "litscreen to clear its things away",
    )
