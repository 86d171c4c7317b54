"""When two records are one publication.

A wrong merge loses a study and a missed one costs a second reading, so a merge needs agreement
from independent fields and a conflict needs strong evidence to outweigh it.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

from litscreen.records.duplicates.authors import authors_agree
from litscreen.records.duplicates.evidence import (
    ARTICLE_PAGES,
    abstract_similarity,
    equal,
    forms_agree,
    identifiers_agree,
    journals_agree,
    may_be_abstract_and_paper,
    pages_agree,
    titles_of,
    trials_agree,
)
from litscreen.records.duplicates.profile import Profile
from litscreen.records.duplicates.titles import Titles, in_other_words

_DISTINCTIVE_TITLE = 30
"""Characters. Shorter titles, such as "Pleural effusion", recur."""
_COLUMN = re.compile(
    r"\b(?:editor(?:s|ial)?|foreword|preface|this issue|abstracts|in brief|news|book reviews?"
    r"|reply|correspondence|errat(?:um|a)|corrections?|contents|introduction|not available)\b"
)
_LONGEST_COLUMN_TITLE = 60
_PAGES_IN_AN_ISSUE = 200
_PUBLISHER_PREFIX = 10
"""Letters and digits of a DOI that name its publisher and journal."""
_FIELDS = (
    *("trial", "identifier", "form"),
    *("authors", "year", "journal", "volume", "issue", "pages", "abstract"),
)
_TOLD_AS = {"trial": "registry id", "identifier": "DOI or PMID", "form": "kind of publication"}


class Verdict(IntEnum):
    UNRELATED = 0
    DOUBTFUL = 1
    SAME = 2


@dataclass(frozen=True, slots=True)
class Comparison:
    verdict: Verdict
    support: int = 0
    """Fields that agree less those that conflict. The best supported merges are made first."""
    reason: str = ""


_UNRELATED = Comparison(Verdict.UNRELATED)


def compare(a: Profile, b: Profile) -> Comparison:
    titles = titles_of(a, b)
    if titles < Titles.ALIKE and not (
        equal(a.possible_entry, b.possible_entry)
        or identifiers_agree(a, b)
        or pages_agree(a, b)
        or equal(a.abstract[:100], b.abstract[:100])
    ):
        return _UNRELATED
    pair = _Pair(a, b, titles)
    if pair.is_same():
        support = len(pair.fields(True)) - len(pair.fields(False)) + 2 * bool(pair.identifier)
        return Comparison(Verdict.SAME, titles + support)
    return Comparison(Verdict.DOUBTFUL, reason=pair.reason()) if pair.is_doubtful() else _UNRELATED


def identifies_a_publication(profile: Profile) -> bool:
    """Whether records that share this whole profile are surely one publication."""
    if is_distinctive(profile.title) and (profile.abstract or profile.authors):
        return True
    return compare(profile, profile).verdict is Verdict.SAME


def contradict(a: Profile, b: Profile) -> bool:
    """Whether a third record that resembles both must still not join them."""
    pair = _Pair(a, b, titles_of(a, b))
    if pair.is_same():
        return False
    if False in (pair.trial, pair.form) or (pair.abstract_and_paper and not pair.pages):
        return True
    # Wording may differ between copies of one article, but not between abstracts on one page.
    if pair.titles < Titles.SAME and a.title and b.title:
        return not (pair.pages and max(a.page_count, b.page_count) >= ARTICLE_PAGES)
    conflicts = set(pair.fields(False))
    return bool(conflicts - {"volume", "issue", "journal", "abstract"} if pair.pages else conflicts)


def _is_column(title: str) -> bool:
    return len(title) <= _LONGEST_COLUMN_TITLE and bool(_COLUMN.search(title))


def names_a_work(title: str) -> bool:
    return bool(title) and not _is_column(title)


def is_distinctive(title: str) -> bool:
    # A Chinese, Japanese or Korean character says as much as three letters.
    return len(title.encode()) >= _DISTINCTIVE_TITLE and not _is_column(title)


class _Pair:
    """What two records agree on. For each field, True agrees, False conflicts, None cannot tell."""

    def __init__(self, a: Profile, b: Profile, titles: Titles) -> None:
        self.a, self.b, self.titles = a, b, titles
        self.distinctive = is_distinctive(a.title) and is_distinctive(b.title)
        self.years_apart = abs(a.year - b.year) if a.year and b.year else 0
        self.trial = trials_agree(a, b)
        self.one_trial = equal(a.possible_entry, b.possible_entry)
        self.identifier = identifiers_agree(a, b)
        self.form = forms_agree(a, b)
        self.authors = authors_agree(a.authors, b.authors)
        self.year = equal(a.year, b.year)
        self.journal = journals_agree(a, b)
        self.volume = equal(a.volume, b.volume)
        self.issue = equal(a.issue, b.issue)
        self.pages = pages_agree(a, b)
        self.abstract_and_paper = may_be_abstract_and_paper(a, b)
        similarity = abstract_similarity(a, b)
        self.abstract = None if similarity is None or 80 <= similarity < 90 else similarity >= 90
        self.identical_abstract = similarity is not None and similarity >= 98
        self.article_pages = bool(
            self.pages
            and min(a.page_count, b.page_count) >= ARTICLE_PAGES
            and abs(a.last_page - b.last_page) <= 1
            # A long meeting abstract may touch three pages, and so may its companion.
            and not (a.in_supplement and b.in_supplement and a.page_count == ARTICLE_PAGES)
        )

    def fields(self, outcome: bool) -> list[str]:
        return [name for name in _FIELDS if getattr(self, name) is outcome]

    def is_same(self) -> bool:
        if self.trial is not None:
            return self.trial
        if self.form is False:
            return False
        if self.identifier:
            return self._same_under_one_identifier()
        if self.authors is False or self.years_apart > 1:
            return False
        if self.identifier is False:
            return self._same_under_two_dois()
        if self.titles is not Titles.SAME:
            return self._same_under_another_title()
        return self._same_at_one_place() if self.pages else self._same_without_a_place()

    def _same_under_one_identifier(self) -> bool:
        """A meeting's abstracts often share their supplement's DOI, so a DOI is not enough."""
        if not self.a.title or not self.b.title:
            shared = self.a.at_meeting or self.b.at_meeting
            return bool(self.abstract) or not (shared or self.fields(False))
        if self.titles is not Titles.SAME:
            return self._same_under_another_title()
        if equal(self.a.pmid, self.b.pmid):
            return True
        # Editions may keep their DOI.
        if not self.pages and self.year is False and (self.years_apart > 2 or self.volume is False):
            return False
        if self.pages is False and (self.abstract_and_paper or self.abstract is False):
            return False
        if self.distinctive:
            # Letters on one article share its title, and in some journals a DOI.
            return self.authors is not False or bool(self.abstract or self.article_pages)
        return False not in (self.authors, self.pages)

    def _same_under_two_dois(self) -> bool:
        if not (self.titles is Titles.SAME and self.distinctive and self.authors and self.journal):
            return False
        a, b = self.a, self.b
        if self.year and self.identical_abstract and a.page_count == b.page_count >= ARTICLE_PAGES:
            # The journal printed the article twice.
            return True
        # An archive may add its own DOI, but a publisher's second DOI is a second item or version.
        two_issuers = a.doi[:_PUBLISHER_PREFIX] != b.doi[:_PUBLISHER_PREFIX]
        return bool(two_issuers and self.year and self.pages and self.abstract is not False)

    def _same_under_another_title(self) -> bool:
        """On the same pages, a title may be cut or translated. A changed word is another study."""
        if not self.article_pages or False in (self.authors, self.year, self.volume, self.issue):
            return False
        if self.a.first_page == 1 and not (self.abstract or self.identifier):
            return False
        if self.titles is Titles.EXTENDED:
            return self._same_at_one_place()
        if self.a.reworded != self.b.reworded:
            return bool(self.volume and (self.authors or (self.journal and self.titles)))
        if self.abstract is False or not (self.authors and self.journal):
            return False
        if self.titles is Titles.RELATED:
            return bool(self.volume) and in_other_words(self.a.title, self.b.title)
        # A conference's programme and its proceedings may word a title differently.
        return self.titles is Titles.ALIKE and self._is_paper_in_proceedings()

    def _same_at_one_place(self) -> bool:
        """The same title and first page. One other field may be wrong."""
        if [self.year, self.volume, self.journal].count(False) > 1:
            return False
        if not self.distinctive and self._may_be_two_issues():
            return False
        if self.year is False:
            # Online in one year and in print the next. A new version has no volume in common.
            one_place = self.volume or (self.article_pages and self.a.first_page > 1)
            one_place = one_place or self._is_paper_in_proceedings()
            return bool(one_place and (self.authors or self.journal))
        if self.authors:
            return self.journal is not False or bool(self.volume or self.article_pages)
        return bool(self.distinctive and (self.journal or self.volume)) and self.volume is not False

    def _may_be_two_issues(self) -> bool:
        """Where each issue counts its pages afresh, a column starts on the same page each time."""
        if self.issue is not None or self.identical_abstract:
            return self.issue is False
        is_column = _is_column(self.a.title) or _is_column(self.b.title)
        return is_column and self.a.first_page <= _PAGES_IN_AN_ISSUE

    def _same_without_a_place(self) -> bool:
        """The same title, where no page number confirms it."""
        a, b = self.a, self.b
        if False in (self.pages, self.issue, self.abstract) or self.abstract_and_paper:
            return False
        if _is_column(a.title) or _is_column(b.title):
            one_issue = self.identical_abstract or (self.authors and self.issue)
            return bool(one_issue and self.journal and self.volume)
        if False in (self.journal, self.volume, self.year):
            return self._same_but_for_one_field()
        if self.abstract or self.one_trial:
            return True
        if not self.distinctive:
            return bool(self.authors and self.year and self.journal)
        if self.journal or self.volume:
            return bool(self.authors or self.year)
        return bool(self.authors and self.year and not (a.journal or b.journal))

    def _same_but_for_one_field(self) -> bool:
        if not (self.distinctive and self.authors) or len(self.fields(False)) > 1:
            return False
        if self.journal is False:
            # A journal under its translated name still has the same volume in the same year.
            if not (self.volume and self.year and len(self.a.authors) == len(self.b.authors)):
                return False
            return bool(self.abstract) or not (self.a.in_supplement or self.b.in_supplement)
        if self.volume is False:
            # A supplement's number is often taken for its volume.
            low = min(int(self.a.volume), int(self.b.volume)) < 10
            return bool(low and self.journal and self.year and self.identical_abstract)
        # Without a volume in common, another year may be another edition.
        return bool(self.journal and (self.volume or self._is_paper_in_proceedings()))

    def _is_paper_in_proceedings(self) -> bool:
        """Proceedings are often dated a year after their conference."""
        a, b = self.a, self.b
        is_proceedings = not (a.volume or b.volume) and "conference" in a.journal + b.journal
        return is_proceedings and max(a.page_count, b.page_count) >= ARTICLE_PAGES

    def is_doubtful(self) -> bool:
        if self.one_trial:
            return True
        if self.titles < Titles.ALIKE:
            return bool(self.abstract or (self.authors and (self.identifier or self.article_pages)))
        if not self.distinctive:
            conflicts = set(self.fields(False)) - {"trial", "form"}
            return self.titles >= Titles.MISSPELT and not conflicts
        if self.titles >= Titles.MISSPELT:
            return self.authors is not False or self.years_apart <= 1
        return bool(self.abstract or (self.authors is not False and self.years_apart <= 2))

    def reason(self) -> str:
        def listed(outcome: bool) -> str:
            return ", ".join(_TOLD_AS.get(name, name) for name in self.fields(outcome))

        titles = "similar titles" if self.titles >= Titles.ALIKE else "different titles"
        parts = ["same title" if self.titles is Titles.SAME else titles]
        if self.one_trial and not self.trial:
            parts.append("same trial")
        if listed(True):
            parts.append(f"same {listed(True)}")
        parts.append(f"different {listed(False)}" if listed(False) else "too little to be sure")
        return "; ".join(parts)
