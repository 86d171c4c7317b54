"""Invented reviews that include the trials of one drug in one illness."""

import random
import re

from screeners.interface import Document

TOPICS = {
    "asthma": ("budesonide", "asthma"),
    "gout": ("colchicine", "gout"),
    "migraine": ("sumatriptan", "migraine"),
    "eczema": ("tacrolimus", "eczema"),
    "angina": ("diltiazem", "angina"),
}
TRIAL = ["randomised", "placebo", "blind", "trial"]
OTHER = ["rats", "cells", "editorial", "survey", "costs", "history"]
FILLER = re.findall(
    r"\w+", "we found that the results were clear in most groups over time does help"
)
VOCABULARY = [*TRIAL, *OTHER, *FILLER, *(word for topic in TOPICS.values() for word in topic)]


def invented_records(drug, illness, count, seed):
    """Pairs of a document and its label. About a fifth are includes."""
    chance = random.Random(seed)
    others = [topic for topic in TOPICS.values() if topic != (drug, illness)]
    records = []
    for _ in range(count):
        on_topic, is_trial = chance.random() < 0.5, chance.random() < 0.45
        topic = (drug, illness) if on_topic else chance.choice(others)
        design = chance.sample(TRIAL if is_trial else OTHER, 3)
        words = [*topic, *design, *chance.choices(FILLER, k=chance.randint(8, 14))]
        chance.shuffle(words)
        title = f"{topic[0]} in {topic[1]} {design[0]}"
        records.append((Document(title, " ".join(words)), on_topic and is_trial))
    return records
