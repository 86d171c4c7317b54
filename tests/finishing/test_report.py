import csv
import re

import pytest

from litscreen.report.document import report_html, report_paths, write_report
from litscreen.report.methods import methods_text
from litscreen.review import log
from screeners.errors import ScreeningError
from tests.finishing.reviews import Review, stoppable, svg_text

MARKUP = '<script>alert("x")</script>'


def test_the_methods_paragraph_has_the_reviews_own_figures():
    review = Review(1000, reviewers=2)
    review.log(log.Software, versions={"Label Studio": "1.23.2"})
    review.vote(1, "include", "a")
    review.vote(1, "exclude", "b")
    review.settle(1, "include")
    review.screen(39, "include", "ab")
    review.screen(700, "exclude", "ab")
    review.set(confidence=0.9)
    review.stop()
    text = methods_text(review.summary)
    for part in [
        "gave 1,000 records",
        "task table does not",
        "(blind mode)",
        "99.8% of 740 records (Cohen's kappa 0.99)",
        "1 disagreement was settled with the votes in view (1 by another member of the team)",
        "read by two reviewers",
        "Records were presented likeliest first",
        "relative to the reviewers' own decisions",
        "95% recall at 90% confidence",
        "was met after 740 records drawn by the ranking, which held 40 includes",
        "p = 0.019",
        "260 records were left unread",
        "the confidence was changed from 95% to 90%",
        "we excluded 700 and sought 40",
    ]:
        assert part in text


def test_a_stop_before_the_rule_and_an_unfinished_review_say_so():
    review = stoppable(100)
    assert "Screening is not finished: 860 records" in methods_text(review.summary)
    assert "Draft screening report" in report_html(review.summary)
    review.stop()
    assert re.search("had not been met.*nevertheless stopped", methods_text(review.summary))


def test_settings_chosen_before_the_first_vote_are_no_later_change():
    review = Review(10)
    review.set(recall=0.9)
    review.screen(1, "include")
    assert "was changed" not in methods_text(review.summary)


def test_the_modes_that_were_really_used_are_reported():
    review = Review(10, mode="blind")
    for task in (1, 2, 3):
        review.log(log.Serving, task=task, model="m", mode="prefill", shown=("preselection",))
    review.screen(3, "include", preselected=True)
    review.screen(2, "exclude")
    text = methods_text(review.summary)
    assert "For 3 votes, reviewers saw the model's answer already selected" in text
    assert "accepted unchanged in 3 votes" in text


def test_each_sentence_on_people_and_order_is_counted_from_the_log():
    review = Review(20)
    review.screen(5, "exclude", watched=False)
    review.screen(3, "exclude", "ab")
    review.screen(2, "include", drawn=False)
    text = methods_text(review.summary)
    for part in [
        "two reviewers read 3 records and one reviewer read 7 records",
        "Of the 10 records read, 3 were presented likeliest first",
        "5 records were screened in an order that litscreen did not record",
        "2 records were opened outside the ranked order",
        "What reviewers were shown was not logged for 5 votes",
        "For 8 votes, reviewers were shown no suggestion",
    ]:
        assert part in text
    assert "litscreen-m1" not in text


def test_deleting_the_unread_records_after_a_stop_changes_nothing_in_the_paper():
    review = stoppable()
    review.stop()
    before = review.summary
    for task in review.unread():
        review.delete(task)
    assert review.summary.prisma == before.prisma
    deletion = "On 1 March 2026, after screening had begun, 354 records were deleted unread. "
    assert methods_text(review.summary).replace(deletion, "") == methods_text(before)


def test_an_include_that_counts_out_of_caution_is_not_called_drawn():
    review = stoppable(100)
    review.screen(1, "include", drawn=False)
    text = methods_text(review.summary)
    assert "after 140 records drawn by the ranking, which held 40 includes" in text
    assert "also counted 1 include that the ranking is not known to have drawn" in text


def test_the_files_of_a_stopped_review(tmp_path):
    review = Review(mode="blind")
    review.add(2, "earlier.csv", imported="include")
    review.add(1000, "pubmed.nbib", copies=2)
    review.screen(40, "include")
    review.screen(606, "exclude")
    review.edit(3, 0, "maybe", "c")
    for task in review.draw(4):
        review.vote(task, "exclude", drawn=False)
    review.stop()
    page, diagram, audit = report_paths(tmp_path / "report.html")
    write_report(review.summary, page)

    for part in [
        "pubmed.nbib (n = 2,000)",
        "Duplicate records removed (n = 1,000)",
        "ineligible by automation tools* (n = 350)",
        "Records screened (n = 652)",
        "Records excluded** (n = 610)",
        "Reports sought for retrieval (n = 42)",
        "Reports assessed for eligibility (n = )",
        "* Records left unread when screening stopped",
    ]:
        assert part in svg_text(diagram)
    addresses = re.findall(r'(?:src|href)="([^"]*)|url\(|@import', page.read_text("utf-8"))
    assert all(address.startswith("data:") for address in addresses)
    rows = list(csv.DictReader(audit.read_text("utf-8").splitlines()))
    assert [row["reached_by"] for row in rows] == (
        ["import"] * 2 + ["ranking"] * 646 + ["the annotation of a"] + ["random check"] * 4
    )
    assert (rows[2]["reviewer"], rows[2]["model"]) == ("a", "litscreen-m1")
    assert [rows[2][name] for name in ("vote", "counts", "edited_by")] == ["include", "yes", "c"]
    assert [rows[-5][name] for name in ("reviewer", "vote", "model")] == ["c", "maybe", ""]
    assert rows[2]["created"].startswith("2026-03-01T00:00")


def test_users_text_stays_text(tmp_path):
    review = Review(reviewers=2)
    review.add(3, f"\x0b{MARKUP}.ris")
    review.title = MARKUP
    review.set_criteria(MARKUP)
    review.screen(1, "exclude", [MARKUP, "b"], reasons=(MARKUP,), note="=1+1")
    page, diagram, audit = report_paths(tmp_path / "report.html")
    write_report(review.summary, page)
    assert "<script" not in page.read_text("utf-8")
    assert MARKUP in svg_text(diagram)
    assert ",=1+1" not in audit.read_text("utf-8")


@pytest.mark.parametrize("records", [0, 1, 7])
def test_a_review_with_no_decision_has_a_report(records):
    assert "Draft screening report" in report_html(Review(records).summary)


@pytest.mark.parametrize("name", ["report.pdf", "missing/report.html"])
def test_a_bad_output_is_refused_before_any_work(tmp_path, name):
    with pytest.raises(ScreeningError, match=r"\.html|does not exist"):
        report_paths(tmp_path / name)


def test_the_report_names_every_language_model_that_was_used():
    review = stoppable(5)
    terms = {"address": "", "question": review.state.question, "criteria": ("Adults",)}
    for model, cap in (("first-model", 1), ("first-model", 2), ("second-model", 2)):
        review.log(log.ReaderPlan, model=model, prompt="Judge it.", most_tokens=cap, **terms)
    page = report_html(review.summary)
    assert "2 settings in turn (first-model from 1 March 2026 and second-model from" in page
    assert page.count("Judge it.") == 2 and "second-model got a checklist" in page
