"""The review question. Importing this loads no library, so `litscreen --help` can use it."""

from dataclasses import dataclass, field, fields

from screeners.errors import ScreeningError


@dataclass(frozen=True)
class Pico:
    population: str = ""
    intervention: str = ""
    comparator: str = ""
    outcome: str = ""


PICO_ELEMENTS = tuple(element.name for element in fields(Pico))


@dataclass(frozen=True)
class Question:
    text: str
    criteria: str = ""
    pico: Pico = field(default_factory=Pico)

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise ScreeningError(
                "The review question is empty. Say in a sentence what the review is about."
            )
