import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litscreen.labelstudio.config import with_pico_labels
from litscreen.labelstudio.interface import read_extra_params, read_interface
from litscreen.labelstudio.question import Statement, find_question, render_config, with_question
from litscreen.records.record import Choice
from screeners.errors import ScreeningError
from screeners.interface import Document, Pico, Question

hostile = st.text(st.sampled_from("ab1 <>&\"'$\n{}é𝛼/"), min_size=1).map(str.strip).filter(bool)


def config(*options, text='<Text name="t" value="$body"/>', name="verdict"):
    choices = "".join(f'<Choice value="{option}"/>' for option in options)
    return f'<View>{text}<Choices name="{name}" toName="t">{choices}</Choices></View>'


@given(hostile, hostile, hostile)
def test_any_question_comes_back_as_written_and_names_no_field(text, criteria, population):
    question = Question(text, criteria, Pico(population=population))
    rendered = render_config(question)

    assert find_question(rendered, {}) == question
    assert set(re.findall(r'(?:\$\w+|(?<=value=")\$.)', rendered)) == {
        "$title",
        "$abstract",
        "$citation",
        "$notice",
    }


def test_our_config_has_a_place_for_everything():
    rendered = with_pico_labels(render_config(Question("Does it work?")))
    interface = read_interface(rendered, {})

    assert (interface.title_field, interface.abstract_field) == ("title", "abstract")
    assert set(interface.choices.values()) == set(Choice) - {Choice.SKIP}
    assert [interface.suggestion.name, interface.evidence.name, interface.pico.name] == [
        "suggestion",
        "evidence",
        "pico",
    ]
    assert with_pico_labels(rendered) == rendered


@pytest.mark.parametrize(
    ("include", "exclude"),
    [
        ("Relevant", "Not relevant"),
        ("relevant", "irrelevant"),
        ("INCLUDED", "EXCLUDED"),
        ("Include", "Do not include"),
        ("Eligible", "Non-eligible"),
        ("Yes", "No"),
        ("1", "0"),
        ("✅ Keep", "❌ Discard"),
        ("in_scope", "out_of_scope"),
    ],
)
def test_the_decision_is_found_in_any_usual_wording(include, exclude):
    interface = read_interface(config(exclude, include, "Possibly relevant"), {})
    assert interface.choices == {
        include: Choice.INCLUDE,
        exclude: Choice.EXCLUDE,
        "Possibly relevant": Choice.MAYBE,
    }


@pytest.mark.parametrize(
    ("wording", "meaning"),
    [
        ("Does not meet inclusion criteria", "exclude"),
        ("Meets the inclusion criteria", "include"),
        ("Exclude: unclear outcome", "exclude"),
        ("Exclude - no relevant outcome", "exclude"),
        ("Can't tell", "maybe"),
        ("Exclude (unsure)", None),
        ("Exclude - duplicate", None),
        ("Include?", None),
        ("Include: background only", None),
        ("Fails inclusion", None),
        ("No exclusion applies", None),
        ("Relevant but not eligible", None),
        ("Keep out", None),
        ("Awaiting translation", None),
    ],
)
def test_only_a_plain_wording_is_taken_on_trust(wording, meaning):
    assert read_interface(config("Include", "Exclude", wording), {}).choices[wording] == meaning


def test_several_choices_can_be_given_one_meaning():
    interface = read_interface(
        config("Include", "Tiere", "Kinder"), {"exclude": ["Tiere", "Kinder"]}
    )
    assert list(interface.choices.values()) == ["include", "exclude", "exclude"]


LINES = "Include trials in adults.\nExclude studies in animals.\n\nExclude studies in children."


@pytest.mark.parametrize(
    ("old", "new"),
    [("adults.", "adults over 65."), ("animals", "rats"), ("children.", "children, or $5 ones.")],
)
def test_an_edit_in_the_visual_tab_keeps_its_line_breaks(old, new):
    before = render_config(Question("Does it work?", LINES))
    typed = LINES.replace("\n", "").replace(old, new)
    saved = before.replace(LINES.replace("\n", "&#10;"), f"${typed}")

    criteria = Statement(saved, Statement(before)).parts["criteria"]

    assert criteria == LINES.replace(old, new)
    edited = Question("Does it work?", criteria)
    assert with_question(saved, edited) == render_config(edited)


def test_line_breaks_typed_into_the_code_tab_hold():
    typed = render_config(Question("Does it work?")).replace("None given.", "Adults.\n   Trials.")
    question = find_question(typed, {})
    assert question.criteria == "Adults.\nTrials."
    assert with_question(typed, question) == render_config(question)


def test_an_interface_that_shows_the_question_already_is_left_as_it_is():
    own = config("Yes", "No", text="<!-- ours --><Header value='Question: Yoga?' />")
    assert with_question(own, Question("Yoga?")) == own
    assert '<!-- ours --><Header value="Question: Tai chi?"' in with_question(
        own, Question("Tai chi?")
    )


def test_other_wordings_are_named_in_the_extra_parameters():
    with pytest.raises(ScreeningError, match="extra parameters"):
        read_interface(config("Ja", "Nein"), {})
    interface = read_interface(config("Ja", "Nein"), {"include": "Ja", "exclude": "Nein"})
    assert interface.choices == {"Ja": Choice.INCLUDE, "Nein": Choice.EXCLUDE}


def test_a_yes_no_question_beside_the_decision_is_not_taken_for_it():
    is_trial = config("Yes", "No", name="is_trial", text="")
    both = f"<View>{is_trial}{config('Include', 'Exclude')}</View>"
    assert read_interface(both, {}).decision.name == "verdict"


def test_two_possible_decisions_are_refused_by_name():
    both = f"<View>{config('Yes', 'No', name='a', text='')}{config('Yes', 'No', name='b')}</View>"
    with pytest.raises(ScreeningError, match=r"\(a, b\)"):
        read_interface(both, {})
    assert read_interface(both, {"decision": "b"}).decision.name == "b"


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ('<Header value="$head"/><Text name="t" value="$body"/>', {"head": "T", "body": "A"}),
        (
            '<Text name="t" value="$Title"/><Text name="u" value="$sum"/>',
            {"Title": "T", "sum": "A"},
        ),
        ('<Text name="t" value="$p.text"/>', {"title": "T", "p": {"text": "A"}}),
    ],
)
def test_title_and_abstract_are_found_under_any_name(text, data):
    interface = read_interface(config("Include", "Exclude", text=text), {})
    assert interface.document(data) == Document("T", "A")


def test_the_question_comes_from_parameters_then_captions_then_the_longest_text():
    text = '<Header value="Is this a trial of yoga?"/><Header value="Pick"/>'
    plain = config("Yes", "No", text=text)
    captioned = plain.replace("Pick", "Question: Yoga?")

    assert find_question(plain, {}).text == "Is this a trial of yoga?"
    assert find_question(captioned, {}).text == "Yoga?"
    assert (
        find_question(captioned, read_extra_params('{"question": "Tai chi?"}')).text == "Tai chi?"
    )
    assert find_question(captioned, read_extra_params("Running?")).text == "Running?"
    assert find_question(config("Yes", "No"), {}) is None


@pytest.mark.parametrize(
    "slip", ['"mode": "blind"', "mode: blind", "recall=0.9", "['mode']", "[1]"]
)
def test_a_slip_in_the_extra_parameters_is_not_taken_for_the_question(slip):
    with pytest.raises(ScreeningError, match="not valid JSON"):
        read_extra_params(slip)


@pytest.mark.parametrize(
    "broken", ["<View>", "", '<!DOCTYPE a [<!ENTITY b "c">]><View>&b;</View>', "<View/>"]
)
def test_an_unusable_config_is_refused(broken):
    with pytest.raises(ScreeningError, match="labeling interface"):
        read_interface(broken, {})
