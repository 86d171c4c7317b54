"""The status page in Chromium, and its routes as a script uses them."""

import csv
import re
from dataclasses import asdict
from urllib.parse import urlsplit

import numpy as np
import pytest
import requests

from litscreen.demo.sample import sample_review
from litscreen.rounds.version_scores import pack_scores
from litscreen.store import ledger
from litscreen.store.lease import exclusively, try_claim
from litscreen.store.projects import project_by_id
from litscreen.store.tables import ModelVersion
from litscreen.store.tasks import load_pool
from screeners.adapters.blending import NOT_DECIDED, PoolScores
from screeners.adapters.promotion import Validation
from tests.support import protocol
from tests.support.team import conflicts_project
from tests.support.waiting import wait_until

TITLE = "Walking <b>& mood</b>"


class Site:
    """A blind, double-screened project with four agreed decisions and one conflict."""

    def __init__(self, backend, label_studio):
        self.backend, self.engine = backend, backend.engine
        self.id = backend.create("--reviewers", 2, "--title", TITLE, "--model", "words", count=30)
        self.key = project_by_id(self.engine.store, self.id).key
        self.admin_url = f"{backend.url}/admin/{self.id}"
        self.reviewer_url = self.engine.credentials.status_url(self.id)
        self.first, self.second = label_studio.admin, label_studio.new_reviewer()
        votes = [("Include", "Include")] * 2 + [("Exclude", "Exclude")] * 2
        for choices in [*votes, ("Include", "Exclude")]:
            self.disputed = self.first.next_task(self.id)
            for reviewer, choice in zip((self.first, self.second), choices, strict=True):
                reviewer.decide(self.disputed["id"], choice)
        self.settle(lambda status: status["decisions"]["conflict"])

    def call(self, method, name, **form):
        headers = {"Authorization": f"Bearer {self.engine.credentials.admin_token}"}
        url = f"{self.admin_url}/{name}"
        return requests.request(method, url, headers=headers, data=form, timeout=120)

    def settle(self, condition=lambda status: True):
        def status_once_idle():
            status = self.call("GET", "status.json").json()
            idle = not any(job["state"] in ("running", "waiting") for job in status["jobs"])
            return status if idle and condition(status) else None

        return wait_until(status_once_idle, "the jobs to end")

    def sign_in(self, page):
        page.goto(self.admin_url)
        page.get_by_label("Admin token").fill(self.engine.credentials.admin_token)
        page.get_by_role("button", name="Use the token").click()
        page.wait_for_url(self.admin_url)


@pytest.fixture(scope="module")
def site(start_module_backend, label_studio):
    return Site(start_module_backend(label_studio), label_studio)


def press(page, label):
    """Press a button, and return the message that it leads to."""
    with page.expect_navigation():
        page.get_by_role("button", name=label).click()
    return page.get_by_role("status").inner_text()


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label, exact=True).click()
    return started.value.path().read_text("utf-8-sig")


def test_a_reviewer_sees_progress_but_no_buttons_and_nothing_of_the_model(site, page):
    hosts, errors = set(), []
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    page.on("console", lambda message: errors.append(message.text))
    assert site.reviewer_url in site.first.get(f"/api/projects/{site.id}/")["expert_instruction"]
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(site.reviewer_url)

    assert page.locator("h1").inner_text() == TITLE
    assert page.locator("#verdict h2").inner_text() == "Keep screening"
    assert "4 of 30 records decided" in page.locator("#progress").inner_text()
    assert re.search(r"0\.62\s+Cohen|substantial\s+0\.62", page.locator("#agreement").inner_text())
    assert page.locator("#curve svg").is_visible()
    assert page.locator("button, #doubted, #terms .pill").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (hosts, errors) == ({urlsplit(site.backend.url).netloc}, [])


def test_a_lone_vote_does_not_show_on_the_reviewers_page(site):
    def review_part():
        site.settle()
        html = requests.get(site.reviewer_url, timeout=60).text
        return re.sub(
            r'<section class="card" id="model">.*?</section>|<footer.*', "", html, flags=re.S
        )

    vote = site.first.decide(site.first.next_task(site.id)["id"], "Include")
    before = site.settle(lambda status: status["decisions"]["awaiting_second"])["model"]["in_use"]
    as_include = review_part()
    site.first.edit(vote["id"], "Exclude")
    site.settle(lambda status: status["model"]["in_use"] != before)
    assert review_part() == as_include
    site.first.undo(vote["id"])
    site.settle(lambda status: not status["decisions"]["awaiting_second"])


@pytest.mark.parametrize(
    ("name", "form", "code", "cause"),
    [
        ("stop", {}, 422, "open conflict"),
        ("random-check", {"size": "many"}, 422, "whole number"),
        ("random-check", {"size": "500"}, 422, "from 1 to"),
        ("roll-back", {}, 422, "nothing to roll back"),
        ("dance", {}, 404, "no such action"),
    ],
)
def test_a_refused_action_names_its_cause(site, name, form, code, cause):
    reply = site.call("POST", name, **form)
    assert reply.status_code == code
    assert cause in reply.json()["error"]


def test_a_failed_job_shows_its_cause(site, page):
    store = site.engine.store
    job = try_claim(store, ledger.job_id(store, site.key, "fine-tune"))
    ledger.finish(store, job, "failed", "The disk is full.", 1.0)
    page.goto(site.reviewer_url)
    assert re.search("Fine-tuning.*disk is full.*Failed", page.inner_text("#jobs"), re.S)


def test_the_admin_signs_in_and_uses_the_buttons(site, page):
    page.goto(site.backend.url)
    page.get_by_label("Admin token").fill("wrong")
    assert press(page, "Sign in") == "That is not the admin token."
    site.sign_in(page)
    assert page.locator("#terms .pill").count() > 0

    assert "round has been started" in press(page, "Run a round")
    assert "Draft screening report" in download(page, "Report")
    assert "Records screened" in download(page, "PRISMA diagram")
    exported = list(csv.DictReader(download(page, "CSV").splitlines()))
    assert {row["title"] for row in exported} == {r.title for r in sample_review(30).records}

    page.click("#doubted summary")
    assert "2 excluded records" in press(page, "List them in a Label Studio tab")
    page.get_by_text("Draw the random check").click()
    page.get_by_label("Sample size").fill("3")
    assert "3 records drawn at random" in press(page, "Draw it")
    assert "0 decided so far" in page.inner_text("#checks")

    page.get_by_role("link", name="All reviews").click()
    assert page.get_by_role("link", name=TITLE).is_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Sign out").click()
    assert page.goto(site.admin_url).status == 401


def test_the_admin_rolls_back_a_version_and_cancels_a_fine_tune(site, page):
    store = site.engine.store
    scores = PoolScores(np.linspace(-2, 2, 30), np.full(30, NOT_DECIDED, dtype=np.int8))
    version = ModelVersion(
        project_key=site.key,
        number=1,
        decisions=4,
        settings={"method": "full", "pool_revision": ""},
        validation=asdict(Validation(12, 40, 0.2, 0.1, 0.12, weight=1.0)),
        promoted=True,
        folder="unused",
        arrays=pack_scores(load_pool(store, site.key), scores),
    )
    with store.transaction() as session:
        session.add(version)
    site.call("POST", "round")
    site.settle(lambda status: "finetuned-v1" in status["model"]["in_use"])
    site.sign_in(page)
    assert re.search("finetuned-v1.*Better alone.*In use", page.inner_text("#versions"), re.S)
    assert press(page, "Roll back") == "Rolled back. The active learner ranks the queue."
    site.settle(lambda status: "finetuned" not in status["model"]["in_use"])

    with exclusively(store, site.key, "fine-tune"):
        ledger.request_job(store, site.key, "fine-tune")
        page.reload()
        assert "being cancelled" in press(page, "Cancel fine-tuning")
    site.settle()
    page.reload()
    assert "Cancelled" in page.inner_text("#jobs")


def test_a_project_with_only_the_backend_url_says_so(site):
    requests.post(f"{site.backend.url}/setup", json=protocol.setup(9999), timeout=60)
    html = requests.get(site.engine.credentials.status_url(9999), timeout=60).text
    assert "Suggestions only" in html
    assert "No stopping verdict" in html


def test_the_open_page_follows_a_settlement(site, page):
    page.clock.install()
    page.goto(site.reviewer_url)
    assert "1 in conflict" in page.inner_text("#progress")

    conflicts = conflicts_project(site.engine, site.id)
    site.second.decide(site.second.next_task(conflicts)["id"], "Include")
    site.settle(lambda status: status["decided"] == 5)

    page.clock.fast_forward(60_000)
    page.get_by_text("5 of 30 records decided").wait_for()
