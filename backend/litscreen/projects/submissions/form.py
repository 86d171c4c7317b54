"""What was typed into the forms about a review, as values. A fault names its field."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from typing import Any

from litscreen.labelstudio.question import check_length
from litscreen.labelstudio.reasons import checked_reasons
from litscreen.projects.create import check_title
from litscreen.projects.searches import checked_details
from litscreen.review.log import SearchDetails
from litscreen.review.settings import ProjectSettings
from screeners.errors import ScreeningError
from screeners.question import PICO_ELEMENTS, Pico, Question

Form = Mapping[str, str]
TARGETED = "targeted"
PERCENTAGES = ("second_reading_floor", "spot_check")


class FieldError(ScreeningError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def about(field: str) -> Iterator[None]:
    try:
        yield
    except ScreeningError as error:
        raise FieldError(field, str(error)) from error


def question_in(form: Form) -> Question:
    with about("question"):
        pico = Pico(*(form.get(element, "").strip() for element in PICO_ELEMENTS))
        text = " ".join(form.get("question", "").split())
        if not text:
            raise ScreeningError("Write the review question. The first ranking rests on it.")
        question = Question(text, form.get("criteria", "").strip(), pico)
        check_length(question)
    return question


def reasons_in(form: Form) -> tuple[str, ...] | None:
    with about("reasons"):
        return checked_reasons(form["reasons"].splitlines()) if "reasons" in form else None


def settings_in(form: Form) -> dict[str, Any]:
    """Only those that the form has."""
    settings: dict[str, Any] = {n: form[n] for n in ("stopping_rule", "mode") if form.get(n)}
    if way := form.get("reviewers"):
        if way not in ("1", TARGETED, "2"):
            raise FieldError("reviewers", "One or two people screen each record.")
        settings |= {"reviewers": 2 if way == "2" else 1, "second_reading": way == TARGETED}
    for name in ("recall", "confidence", *PERCENTAGES):
        try:
            settings |= {name: float(form[name])} if form.get(name) else {}
        except ValueError:
            raise FieldError(name, f"The {name.replace('_', ' ')} must be a number.") from None
    for name in settings.keys() & PERCENTAGES:
        if not 0 <= settings[name] <= 100:
            raise FieldError(name, "Give a percentage from 0 to 100.")
        settings[name] = round(settings[name] / 100, 6)
    if settings.get("reviewers") == 2 and settings.get("spot_check"):
        raise FieldError("spot_check", "Two reviewers read every record twice, so set this to 0.")
    with about("stopping_rule"):
        ProjectSettings(**settings)
    return settings


def form_of_settings(settings: ProjectSettings) -> dict[str, str]:
    names = ("stopping_rule", "recall", "confidence", "mode")
    return {
        "reviewers": TARGETED if settings.second_reading else str(settings.reviewers),
        **{name: str(getattr(settings, name)) for name in names},
        **{name: f"{100 * getattr(settings, name):g}" for name in PERCENTAGES},
    }


def details_in(form: Form, suffix: str = "") -> SearchDetails:
    """Of one search. In a form about several, its fields end in `suffix`."""
    source, kind, day, strategy = (
        form.get(f"{name}{suffix}", "") for name in SearchDetails.__struct_fields__
    )
    with about(f"source{suffix}"):
        try:
            searched_on = date.fromisoformat(day) if day else None
        except ValueError:
            raise ScreeningError("Give the date of the search as in 2026-03-31.") from None
        return checked_details(SearchDetails(source, kind or "database", searched_on, strategy))  # type: ignore[arg-type]


def form_of(details: SearchDetails, suffix: str = "") -> dict[str, str]:
    names = SearchDetails.__struct_fields__
    return {f"{name}{suffix}": str(getattr(details, name) or "") for name in names}


def review_in(form: Form) -> dict[str, Any]:
    """The arguments of `Project.create`."""
    question, title = question_in(form), " ".join(form.get("title", "").split())
    with about("title"):
        check_title(title)
    return {"question": question, "title": title, "reasons": reasons_in(form), **settings_in(form)}
