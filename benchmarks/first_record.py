"""From the sign-in page to the first ranked record, beside `litscreen create` on the same file.

    python -m benchmarks.first_record [FILE] [--runs 3]

Without FILE it takes 2,000 sample records. Each run has a new backend and a new browser, so nothing
is loaded or cached. Text is filled in at once, and every field that needs a click gets one.
"""

import argparse
import statistics
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Locator, Page, sync_playwright

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.records.writing import write_records
from tests.support import browser as chromium
from tests.support.backend import Backend
from tests.support.label_studio import LabelStudio, User


def by_command(page: Page, backend: Backend, user: User, file: Path) -> dict[str, float]:
    started = time.perf_counter()
    project = backend.create(file=file)
    ready = time.perf_counter() - started
    chromium.open_stream(page, user, project)
    page.locator(".record h2").wait_for()
    return {"ready": ready, "first record": time.perf_counter() - started}


def in_browser(page: Page, backend: Backend, user: User, file: Path) -> dict[str, float]:
    clicks = 0

    def click(target: Locator, text: str = "") -> None:
        nonlocal clicks
        clicks += 1
        target.click()
        if text:
            page.keyboard.insert_text(text)

    page.goto(backend.url)
    started = time.perf_counter()
    page.get_by_label("Email").fill(user.email)  # It has the focus.
    click(page.get_by_label("Password"), user.password)
    click(page.get_by_role("button", name="Sign in"))
    click(page.get_by_role("link", name="New review"))
    with page.expect_file_chooser() as chooser:
        click(page.get_by_text("Choose files"))
    chooser.value.set_files(file)
    click(page.get_by_label("Review question"), QUESTION)
    page.locator("#totals").wait_for()
    click(page.get_by_role("button", name="Create the review"))
    page.get_by_role("heading", name="Your review is ready").wait_for()
    ready = time.perf_counter() - started
    click(page.get_by_role("link", name="Start screening"))
    click(page.get_by_role("button", name="Label All Tasks"))
    page.locator(".record h2").wait_for()
    return {"ready": ready, "first record": time.perf_counter() - started, "clicks": clicks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    figures = defaultdict(list)
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, browser = Path(scratch), chromium.launch(playwright)
        if (file := options.file) is None:
            write_records(file := folder / "search.ris", sample_review(2000).records)
        label_studio = LabelStudio(folder / "label-studio")
        try:
            label_studio.start()
            for run, way in enumerate([by_command, in_browser] * options.runs):
                backend, page = Backend(folder / str(run), label_studio), chromium.new_page(browser)
                try:
                    backend.start()
                    for name, value in way(page, backend, label_studio.admin, file).items():
                        figures[way.__name__, name].append(round(value, 1))
                finally:
                    page.context.close()
                    backend.close()
        finally:
            label_studio.stop()
    for (way, name), values in figures.items():
        print(f"{way}, {name}: median {statistics.median(values)} of {values}")


if __name__ == "__main__":
    main()
