import pytest
from hypothesis import given
from hypothesis import strategies as st

from screeners.features.criteria import keywords, split_criteria
from screeners.features.pico import pico_of
from screeners.interface import Pico, Question
from screeners.question_check import check_question, profile_question


@pytest.mark.parametrize(
    ("criteria", "unwanted"),
    [
        ("Include trials in adults. Exclude animal studies.", "animal"),
        ("Include trials; exclude rats and mice", "rats mice"),
        ("Adults, excluding pregnant women", "pregnant women"),
        ("Inclusion:\n- adults\nExclusion criteria:\n- rats\n- editorials", "rats editorials"),
        ("Exclusion: rats; editorials\nInclusion: adults; trials", "rats editorials"),
        ("Exclusion criteria:\n- rats\nOutcomes:\n- pain", "rats"),
        ("Editorials are not eligible. No rats.", "editorials rats"),
        ("Exclude studies not conducted in adults.", ""),
        ("Exclude non-randomised studies.", ""),
        ("Exclusion criteria:\n- No control group", ""),
        ("No language restrictions were applied.", ""),
        ("Inclusion and exclusion criteria were agreed beforehand.", ""),
        ("No study was excluded for its language.", ""),
        ("We did not exclude studies of children.", ""),
    ],
)
def test_what_criteria_rule_out(criteria, unwanted):
    split = split_criteria(Question("Does aspirin help?", criteria))
    assert keywords(" ".join(split.unwanted)) == unwanted.split()


@pytest.mark.parametrize(
    "text",
    [
        "Does social exclusion worsen depression?",
        "Exclusion diets for eczema",
        "Accuracy of D-dimer for excluding pulmonary embolism",
        "Can ultrasound exclude appendicitis?",
    ],
)
def test_a_question_about_exclusion_rules_nothing_out(text):
    split = split_criteria(Question(text))
    assert (split.wanted, split.unwanted) == ((text,), ())


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Nudging doctors: A systematic scoping review", "nudging doctors"),
        ("A systematic review and meta-analysis of aspirin", "aspirin"),
        ("Yoga for pain - systematic review of trials", "yoga pain trials"),
        ("Systematic reviews in nursing", "systematic reviews nursing"),
        ("Tools for doing a systematic review", "tools doing systematic review"),
    ],
)
def test_a_title_does_not_ask_for_its_own_kind_of_review(title, subject):
    assert keywords(" ".join(split_criteria(Question(title)).wanted)) == subject.split()


def test_a_question_can_state_an_exclusion():
    split = split_criteria(Question("Aspirin for stroke, excluding animal studies"))
    assert keywords(" ".join(split.unwanted)) == ["animal"]


def test_pico_is_read_off_the_phrasing():
    question = Question("Aspirin versus placebo to prevent stroke in older adults")
    assert pico_of(question) == Pico("older adults", "aspirin", "placebo", "stroke")


def test_given_elements_beat_labelled_ones_which_beat_derived_ones():
    question = Question(
        "Aspirin in adults", "Population: smokers\nOutcomes: bleeding", Pico(outcome="death")
    )
    assert pico_of(question) == Pico("smokers", "aspirin", "", "death")


def test_profile():
    profile = profile_question(Question("The cat sat on the mat.", "Exclude dogs."))
    assert (profile.words, profile.grade, profile.exclusions) == (6, 0, 1)
    # Ten words of fourteen syllables in one sentence.
    grade = profile_question(
        Question("Do daily walks help older adults to sleep more soundly?")
    ).grade
    assert grade == pytest.approx(0.39 * 10 + 11.8 * 14 / 10 - 15.59)


def test_only_a_bare_question_gets_advice():
    assert len(check_question(Question("Ibuprofen"))) == 2
    assert len(check_question(Question("Ibuprofen for acute postoperative pain in children"))) == 1


@given(st.text(min_size=1).filter(str.strip), st.text())
def test_any_text_can_be_checked(text, criteria):
    assert check_question(Question(text, criteria))[0].startswith("Question:")
