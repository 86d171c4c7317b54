"""The second stage, from the log alone."""

import re
from collections import Counter
from html import unescape

import pytest

from litscreen.labelstudio.full_texts import task_data
from litscreen.records.record import Record
from litscreen.report.diagram import prisma_svg
from litscreen.report.document import report_html
from litscreen.report.methods import methods_text
from litscreen.review import log
from litscreen.review.full_text import check_typed, tasks_to_serve
from screeners.errors import ScreeningError
from screeners.interface import Question
from tests.finishing.reviews import Review, stoppable


def begun(includes=6, reviewers=2, **settings):
    review = Review(includes + 2, **settings)
    review.screen(includes, "include")
    review.screen(2, "exclude")
    review.log(log.FullTextPlan, reviewers=reviewers, reasons=("Adults", "No control"))
    return review


def text_of(markup):
    body = re.sub(r"<(style|title)>.*?</\1>", "", str(markup), flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


def status(review, task):
    return review.summary.reports[task].status


def test_the_diagram_is_complete():
    review = begun(reviewers=1)
    for task in (1, 2, 3):
        review.assess(task, "included")
    review.assess(4, "excluded", reason="No control")
    review.assess(5, "not retrieved")
    review.log(log.Study, tasks=(1, 3))
    assert "Reports not yet decided (n = 1)" in text_of(prisma_svg(review.summary.prisma))
    review.assess(6, "excluded", reason="No control")

    diagram = text_of(prisma_svg(review.summary.prisma))
    for box in (
        "Reports sought for retrieval (n = 6) Reports not retrieved (n = 1)",
        "Reports assessed for eligibility (n = 5) Reports excluded (n = 2): No control (n = 2)",
        "Studies included in review (n = 2) Reports of included studies (n = 3)",
    ):
        assert box in diagram
    assert "(n = )" not in diagram
    assert methods_text(review.summary).endswith("excluded 2, and included 2 studies in 3 reports.")


def test_two_reasons_or_none_are_a_conflict_and_a_later_vote_can_reopen_it():
    review = begun()
    review.assess(1, "excluded", "a", "Adults")
    assert status(review, 1) == "awaiting second reviewer"
    review.assess(1, "excluded", "b", "No control")
    review.assess(2, "excluded", "a")
    assert (status(review, 1), status(review, 2)) == ("conflict", "conflict")
    review.assess(1, "excluded", "c", "Adults", settles=True)
    assert review.summary.prisma.full_text.excluded == {"Adults": 1}
    changed = review.assess(1, "included", "b")
    assert status(review, 1) == "conflict"
    review.log(log.AssessmentWithdrawal, task=1, annotation=changed)
    assert status(review, 1) == "conflict"


def test_studies_join_through_a_shared_report_and_come_apart_one_by_one():
    review = begun(4, reviewers=1)
    for task in range(1, 5):
        review.assess(task, "included")
    for tasks, studies in (((1, 2), 3), ((3, 4), 2), ((2, 3), 1), ((1,), 2)):
        review.log(log.Study, tasks=tasks)
        assert review.summary.prisma.studies == studies


def test_an_include_is_not_served_while_that_would_tell_its_second_reader():
    review = begun(2, second_reading=True)
    assert tasks_to_serve(review.history, {9: "include"}) == [9]
    review.choose()
    review.vote(1, "include", "b")
    assert tasks_to_serve(review.history, {}) == [1]


def test_typed_counts_fill_the_diagram_until_the_includes_change():
    review = begun()
    review.log(log.FullTextCounts, flows=(log.TypedFlow(6, 1, {"Adults": 2}),), studies=2)
    assert "Reports of included studies (n = 3)" in text_of(prisma_svg(review.summary.prisma))
    review.edit(7, 0, "include")
    assert "Reports of included studies (n = )" in text_of(prisma_svg(review.summary.prisma))
    assert "Enter them again" in methods_text(review.summary)


@pytest.mark.parametrize(
    ("not_retrieved", "excluded", "studies", "cause"),
    [(3, 4, 0, "only 6 were sought"), (1, 2, 4, "1 to 3 studies"), (-1, 0, 1, "whole number")],
)
def test_typed_counts_must_add_up(not_retrieved, excluded, studies, cause):
    with pytest.raises(ScreeningError, match=cause):
        check_typed((log.TypedFlow(6, not_retrieved, {"Adults": excluded}),), studies)


def test_a_link_holds_a_records_identifiers_as_text():
    record = Record(1, "A <b>trial</b>", doi='10.1/a"><script>#1', fields={"pmid": "7/../x"})
    assert re.findall(r'href="([^"]*)"', task_data(record, None, ())["links"]) == [
        "https://doi.org/10.1/a%22%3E%3Cscript%3E%231",
        "https://pubmed.ncbi.nlm.nih.gov/7%2F..%2Fx/",
    ]
    assert "q=A%20%3Cb%3Etrial" in task_data(Record(1, record.title), None, ())["links"]


@pytest.mark.parametrize("settings", [{}, {"reviewers": "ab"}, {"second_reading": True}])
def test_the_report_names_its_model_repeats_no_sentence_and_cuts_no_title(settings):
    review = stoppable(**settings)
    question = "Does a programme of brisk walking lift the mood of adults who have depression?"
    review.amend(question=Question(question), settings=review.history.settings)
    review.title = "Does a programme of brisk walking lift the mood…"
    model = log.Model("default", True, "sentence-transformers/all-MiniLM-L6-v2", 44)
    review.log(log.Software, versions={"litscreen": "0.1.0", "encoder": "ab12" * 8}, model=model)
    while waiting := review.choose():
        for task in waiting:
            review.vote(task, "include" if task <= 40 else "exclude", "b", False)
    review.stop()

    text = text_of(report_html(review.summary))

    sentences = Counter(each for each in re.split(r"(?<=[.?]) ", text) if len(each) > 30)
    assert sentences.most_common(1)[0][1] == 1
    assert text.count(question) == 1 and "…" not in text and "ab12" not in text
    for fact in ("all-MiniLM-L6-v2", "44 finished public", "Validation", "Limits", "Citation"):
        assert fact in text


def test_a_merge_keeps_the_copys_assessment_and_study_and_can_be_undone():
    review = begun(4, reviewers=1)
    review.assess(1, "excluded", reason="Adults")
    for task in (2, 3):
        review.assess(task, "included")
    review.log(log.Study, tasks=(2, 3))

    review.log(log.Pairing, task=2, other=1, verdict=log.PairVerdict.MERGED)
    assert status(review, 1) == "conflict"
    review.log(log.Pairing, task=2, other=1, verdict=log.PairVerdict.OPEN)
    assert (status(review, 1), status(review, 2)) == ("excluded", "included")
    review.log(log.Pairing, task=2, other=4, verdict=log.PairVerdict.MERGED)
    assert (status(review, 4), review.summary.prisma.studies) == ("included", 1)
    review.log(log.Study, tasks=(4,))
    assert review.summary.prisma.studies == 2


def test_an_outcome_can_be_changed_and_the_methods_say_so():
    review = begun(1)
    for reviewer in "ab":
        review.assess(1, "not retrieved", reviewer)
    review.assess(1, "included", "a", settles=True)
    assert status(review, 1) == "included"
    text = methods_text(review.summary)
    assert "1 outcome was later set by one person" in text and "settled" not in text
