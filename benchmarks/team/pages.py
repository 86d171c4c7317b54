"""Every page and command of a review, once a twentieth of it has been read."""

import time
from collections.abc import Callable
from functools import partial

import requests

from benchmarks.team.cases import Figures
from benchmarks.team.site import Review, Site

PAGES = (
    *("", "report", "searches", "duplicates", "duplicates/merges", "protocol", "key-papers"),
    *("team", "full-text"),
)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def read_a_twentieth(site: Site, review: Review) -> None:
    """A few records one by one, and the next ones in the queue excluded at a stroke."""
    for _ in range(20):
        site.decide(review, site.admin)
    query = "SELECT id FROM tasks WHERE project_key = ? AND NOT is_labeled ORDER BY rank_score"
    site.settle()
    unread = [task for (task,) in site.ask(query, review.key)]
    first, *others = unread[: len(unread) // 20]
    chosen = {"all": False, "included": others}
    body = {
        "selectedItems": chosen,
        "source_annotation_id": site.admin.decide(first, "Exclude")["id"],
    }
    site.admin.post("/api/dm/actions", body, id="propagate_annotations", project=review.id)
    review.in_hand.clear()
    site.backend.cli("status", review.id)
    site.settle()


def pages(site: Site, review: Review) -> Figures:
    read_a_twentieth(site, review)
    token = site.backend.cli("admin-token").stdout.strip()

    def show(path: str) -> None:
        headers = {"Authorization": f"Bearer {token}", "Accept": "text/html"}
        requests.get(site.backend.url + path, headers=headers, timeout=600).raise_for_status()

    figures = {"the list of reviews, s": seconds(partial(show, "/"))}
    for page in PAGES:
        path = f"/reviews/{review.id}/{page}".rstrip("/")
        site.backend.restart()  # Or one page would be shown from what another has summed up.
        site.settle()
        figures[f"page {page or 'status'}, s"] = seconds(partial(show, path))
    site.decide(review, site.admin)
    site.settle()
    return figures | commands(site, review)


def commands(site: Site, review: Review) -> Figures:
    folder, further = site.backend.folder, site.search(200, start=-200)
    figures = {}
    for name, *arguments in (
        ("status",),
        ("doctor",),
        ("report", "-o", folder / "report.html"),
        ("export", "-o", folder / "export.csv"),
        ("export", "-o", folder / "export.ris"),
        ("export", "-o", folder / "export.xlsx"),
        ("set", "--recall", "0.9"),
        ("add", further),
        ("check", "random", "--yes"),
        ("stop", "--anyway"),
        ("full-text",),
    ):
        label = " ".join([name, *(getattr(word, "suffix", word) for word in arguments)])
        figures[f"{label}, s"] = seconds(partial(site.backend.cli, name, review.id, *arguments))
        site.settle()
    return figures
