"""Whether two records agree on each field. True agrees, False conflicts, None cannot tell."""

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from litscreen.records.duplicates.profile import Profile
from litscreen.records.duplicates.registries import ids_in
from litscreen.records.duplicates.titles import Titles, compare_titles

ARTICLE_PAGES = 3
"""So many pages hold one article. One or two may hold several letters or meeting abstracts."""
_ABSTRACT_COMPARED = 3000
_SHORTEST_CUT_TITLE = 60


def titles_of(a: Profile, b: Profile) -> Titles:
    cut, whole = (a, b) if len(a.title) < len(b.title) else (b, a)
    if cut.title_is_cut and len(cut.title) >= _SHORTEST_CUT_TITLE:
        return compare_titles(cut.title, whole.title[: len(cut.title)])
    return compare_titles(a.title, b.title)


def trials_agree(a: Profile, b: Profile) -> bool | None:
    """Twin trials may differ in nothing but the id that each names."""
    if a.registry_id and b.registry_id:
        return a.registry_id == b.registry_id
    if a.trials and b.trials:
        # Each twin's abstract may name both.
        return False if a.trials.isdisjoint(b.trials) else None
    if not (a.trials or b.trials) and a.abstract == b.abstract:
        return None
    ours = a.trials.union(ids_in(a.abstract))
    theirs = ours and b.trials.union(ids_in(b.abstract))
    return False if theirs and ours.isdisjoint(theirs) else None


def forms_agree(a: Profile, b: Profile) -> bool | None:
    """A registry's entry, a thesis, a preprint or a book is not the paper that shares its title."""
    if (not a.registry_id, not a.possible_entry) != (not b.registry_id, not b.possible_entry):
        return False
    if a.form == b.form:
        return None
    # Not every export states the form, and some call a chapter a book.
    same_pages = 1 < a.first_page == b.first_page < a.last_page == b.last_page
    unstated = any(not (p.form or p.journal or p.first_page) for p in (a, b))
    return None if same_pages or (unstated and identifiers_agree(a, b)) else False


def may_be_abstract_and_paper(a: Profile, b: Profile) -> bool:
    """Not all databases mark a meeting's abstracts, so the paper needs some sign of its own."""
    if a.at_meeting == b.at_meeting:
        return False
    paper = b if a.at_meeting else a
    return not equal(a.volume, b.volume) or paper.page_count >= ARTICLE_PAGES


def journals_agree(a: Profile, b: Profile) -> bool | None:
    if not a.journal or not b.journal:
        return None
    if fuzz.ratio(a.journal.replace(" ", ""), b.journal.replace(" ", "")) >= 95:
        return True
    if a.journal_is_cut or b.journal_is_cut:
        cut, whole = (a, b) if a.journal_is_cut else (b, a)
        return _is_within(cut.journal.split(), whole.journal.split()) or (
            _is_within(whole.journal.split(), cut.journal.split()) and whole.journal_is_cut
        )
    shorter, longer = sorted((a.journal.split(), b.journal.split()), key=lambda w: len("".join(w)))
    if len(shorter) >= 4 and len(set(shorter) - set(longer)) <= 1 and "conference" in shorter:
        return True
    if len(shorter) == 1 and shorter[0] == "".join(word[0] for word in longer):
        return True
    if not _is_within(shorter, longer):
        return False
    # "Diabetes" is not "Diabetes Care", but proceedings often carry a long tail.
    return len(shorter) == len(longer) or len(shorter) >= 3


def _is_within(part: list[str], whole: list[str]) -> bool:
    remaining = iter(whole)
    return all(any(_abbreviates(word, other) for other in remaining) for word in part)


def _abbreviates(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def abstract_similarity(a: Profile, b: Profile) -> float | None:
    """From 0 to 100, over the length of the shorter: databases cut abstracts and add notices."""
    if not a.abstract or not b.abstract:
        return None
    left, right = (
        default_process(p.abstract[:_ABSTRACT_COMPARED]).replace(" ", "") for p in (a, b)
    )
    length = min(len(left), len(right))
    return fuzz.ratio(left[:length], right[:length]) if length else None


def pages_agree(a: Profile, b: Profile) -> bool | None:
    if not a.first_page or not b.first_page:
        return None
    is_long = min(a.page_count, b.page_count) > ARTICLE_PAGES
    if is_long and abs(a.first_page - b.first_page) == 1 and abs(a.last_page - b.last_page) <= 1:
        # Two articles cannot overlap so far. One database has counted a cover page.
        return None
    if 1 not in (a.first_page, b.first_page) or a.in_supplement or b.in_supplement:
        return a.first_page == b.first_page
    # An article that is numbered, not paged, is listed as 1-14 by some databases.
    return (
        True
        if a.page_count > 1 and (a.first_page, a.last_page) == (b.first_page, b.last_page)
        else None
    )


def identifiers_agree(a: Profile, b: Profile) -> bool | None:
    pmid = equal(a.pmid, b.pmid)
    return equal(a.doi, b.doi) if pmid is None else pmid


def equal(a: str | int, b: str | int) -> bool | None:
    return a == b if a and b else None
