"""Three people in real Label Studio, from a pilot to the included studies."""

from itertools import cycle

import pytest
from playwright.sync_api import expect

from litscreen import Project
from litscreen.demo.sample import QUESTION
from litscreen.labelstudio.full_texts import NOT_SOUGHT, TYPED_IN
from litscreen.projects.notices import PAUSE
from litscreen.projects.terminal import status_text
from litscreen.store.projects import project_id_of
from tests.support import team
from tests.support.browser import Screen
from tests.support.site import assert_usable, press
from tests.support.team import IS_INCLUDE, WITH_ABSTRACTS
from tests.support.waiting import wait_until

INCLUDES = [record for record in WITH_ABSTRACTS if IS_INCLUDE[record.title]][:7]
EXCLUDES = [record for record in WITH_ABSTRACTS if not IS_INCLUDE[record.title]][:25]
COSTLY = "Over $500 a year, says $title"


def served(user, project):
    return wait_until(lambda: user.next_task(project), "a record", 60)


def has_suggestion(task):
    return any(result for shown in task["predictions"] for result in shown["result"])


def truth(task):
    return "Include" if IS_INCLUDE[task["data"]["title"]] else "Exclude"


class Story:
    def __init__(self, backend, people, page, file):
        self.people, self.page = people, page
        settings = {"model": "words", "recall": 0.6, "confidence": 0.6, "by": people[0].email}
        self.project = Project.create([file], QUESTION, engine=backend.engine, **settings)
        self.id, self.seen = self.project.id, team.Project(backend, self.project.id)
        self.url = f"{backend.url}/reviews/{self.id}"

    def look(self, tab=""):
        self.seen.round()
        self.page.goto(self.url + tab)

    def settle(self, choice):
        conflicts = team.conflicts_project(self.seen.engine, self.id)
        self.people[2].decide(served(self.people[2], conflicts)["id"], choice)

    def pilot(self):
        self.look()
        self.page.get_by_text("Start a pilot").click()
        self.page.get_by_label("Records", exact=True).fill("3")
        self.page.get_by_label("People who take part").fill("3")
        assert "3 people now get the same 3 records" in press(self.page, "Start the pilot")
        read = []
        for person in self.people:
            for place in range(3):
                task = person.next_task(self.id)
                assert not has_suggestion(task) and not task["annotations"]
                errs = (person, place) == (self.people[1], 0)
                wrong = "Exclude" if truth(task) == "Include" else "Include"
                person.decide(task["id"], wrong if errs else truth(task))
                read.append(task)
            self.seen.round()
        assert [task["id"] for task in read] == [task["id"] for task in read[:3]] * 3
        self.look()
        expect(self.page.locator("#pilot .disagreements")).to_contain_text(read[0]["data"]["title"])
        assert_usable(self.page)
        assert "In a pilot, 3 reviewers" in status_text(self.project.overview())
        self.settle(truth(read[0]))

    def first_reading(self):
        """The lead alone, who misses the first include and records the stop."""
        lead = self.people[0]
        while truth(task := lead.next_task(self.id)) == "Exclude":
            lead.decide(task["id"], "Exclude")
        assert has_suggestion(task)
        self.missed = lead.decide(task["id"], "Exclude")["task"]
        self.seen.screen_until_the_rule_is_met(lead)
        self.project.stop()

    def second_reading(self):
        lead, *others = self.people
        self.look()
        press(self.page, "Add a targeted second reading")
        wait_until(lambda: self.seen.summary.second_reading.open, "the second reading")
        self.look()
        expect(self.page.locator("#verdict h2")).to_have_text("Second reading")
        expect(self.page.locator("#doubted")).to_have_count(0)
        own = {entry.task_id for entry in self.seen.state.entries if entry.votes}
        wait_until(lambda: lead.next_task(self.id)["data"]["notice"] == PAUSE, "the notice")
        assert lead.next_task(self.id)["id"] not in own
        for turn in range(self.seen.summary.second_reading.to_go):
            task = (person := others[turn % 2]).next_task(self.id)
            assert task["id"] in own and not has_suggestion(task) and not task["annotations"]
            person.decide(task["id"], truth(task))
        self.settle("Include")
        # After some pilots, the miss calls for more first readings, and those for second ones.
        self.seen.screen_until_the_rule_is_met(lead)
        while self.seen.summary.second_reading.to_go:
            wait_until(lambda: self.seen.summary.second_reading.open, "more second readings")
            self.seen.round()
            self.seen.screen(others[0])
        self.look()
        if not self.seen.summary.finished:
            expect(self.page.locator("#verdict h2")).to_have_text("You may stop")
            press(self.page, "Record the stop")
        assert self.seen.audit(self.missed, "reached_by", "mode")[:2] == [
            ("ranking", "suggest"),
            ("second reading", "blind"),
        ]

    def full_texts(self, screen):
        lead, second, third = self.people
        self.look("/full-text")
        self.page.get_by_label("Reasons for exclusion").fill(f"Wrong outcome\n{COSTLY}")
        press(self.page, "Start full text")
        companion = project_id_of(self.seen.state.history.full_text_key)
        screen.open(companion)
        link = screen.page.get_by_role("link", name="Search for the title")
        expect(link).to_have_attribute("target", "_blank")
        excluded = screen.title
        screen.choose("e")
        screen.page.keyboard.press("Enter")
        screen.page.get_by_text("Choose one reason").wait_for()
        screen.page.get_by_role("button", name="OK").click()
        screen.choose("2")
        screen.submit()
        missing = screen.title
        screen.decide("n")
        while task := second.next_task(companion):
            second.decide(task["id"], "Include")
        # Near the end a report is open to everyone, so one may get a third vote.
        turns = cycle((lead, third))
        while any(
            not r.outcome and r.status != "conflict" for r in self.seen.summary.reports.values()
        ):
            task = served(person := next(turns), companion)
            title = task["data"]["title"]
            choice = {excluded: "Exclude", missing: "Not retrieved"}.get(title, "Include")
            person.decide(task["id"], choice, reasons=["Wrong outcome"] * (title == excluded))

        self.look("/full-text")
        expect(self.page.locator("#conflicts")).to_contain_text(f"Excluded: {COSTLY}")
        assert_usable(self.page)
        self.page.get_by_label("Settle as").select_option("excluded:Wrong outcome")
        press(self.page, "Settle it")
        self.page.locator("#included").get_by_role("link", name="Change").first.click()
        self.page.get_by_label("Settle as").select_option("included")
        assert "settled as included" in press(self.page, "Settle it")
        for box in self.page.locator("#included input[type=checkbox]").all()[:2]:
            box.check()
        assert "2 reports now count as one study" in press(self.page, "are one study")


@pytest.fixture
def people(lead, colleague, label_studio):
    return [lead, colleague, label_studio.new_reviewer()]


@pytest.mark.slow
def test_from_the_pilot_to_the_included_studies(backend, people, visit, export, browser):
    story = Story(backend, people, visit(people[0]), export("search.ris", INCLUDES + EXCLUDES))
    story.pilot()
    story.first_reading()
    story.second_reading()
    screen = Screen(browser, people[1])
    story.full_texts(screen)
    screen.page.context.close()

    counts, methods = story.seen.summary.prisma, story.seen.methods
    flow = counts.full_text
    assert (flow.pending, flow.not_retrieved, flow.excluded) == (0, 1, {"Wrong outcome": 1})
    assert (flow.included, counts.studies) == (counts.sought - 2, counts.sought - 3)
    for part in (
        "In a pilot, 3 reviewers",
        "1 exclude became an include",
        "two reviewers independ",
    ):
        assert part in methods
    assert "[" not in methods
    rows = story.seen.export().values()
    assert len({row["litscreen_study"] for row in rows} - {""}) == counts.studies
    assert [row["litscreen_decision"] for row in rows if row["litscreen_full_text"]] == [
        "include"
    ] * counts.sought


def test_full_texts_follow_the_includes_and_no_click_loses_a_vote(backend, people, visit):
    seen, (a, b, _) = team.Project.create(backend, 3), people
    project = Project(backend.engine, seen.id)
    early = seen.screen(a, "Include")
    project.start_full_text(reviewers=1)
    companion = project_id_of(seen.state.history.full_text_key)
    late = seen.screen(a, "Maybe")["task"]
    wait_until(lambda: len(a.tasks(companion)) == 2, "the later include")

    a.edit(early["id"], "Exclude")
    wait_until(
        lambda: NOT_SOUGHT in [t["data"]["notice"] for t in a.tasks(companion)], "the notice"
    )
    a.skip(task := served(a, companion)["id"])
    assert served(b, companion)["id"] == task
    vote = b.decide(task, "Include")
    assert seen.summary.reports[late].status == "included"
    a.edit(vote["id"], "Not retrieved")
    assert seen.summary.reports[late].status == "conflict"
    a.undo(vote["id"])
    assert seen.audit(late, "entry", "reviewer", "status")[1:] == [
        ("full-text vote", who.email, "withdrawn") for who in (b, a)
    ]
    assert served(b, companion)["id"] == task

    project.set_managers([a.email])
    page = visit(a, f"/reviews/{seen.id}/full-text")
    page.get_by_text("type the counts in").click()
    page.get_by_label("Excluded for reason 1", exact=True).fill("2")
    page.get_by_label("Studies included").fill("0")
    assert "only 1 were sought" in press(page, "Save the counts")
    page.get_by_label("Excluded for reason 1", exact=True).fill("1")
    press(page, "Save the counts")
    assert seen.summary.prisma.full_text.excluded == {"Wrong population": 1}
    wait_until(lambda: {t["data"]["notice"] for t in a.tasks(companion)} == {TYPED_IN}, "notices")
    assert b.next_task(companion) is None
