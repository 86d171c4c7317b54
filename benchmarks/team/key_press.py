"""From Enter to the next record on screen, beside the same review with no backend."""

import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.team.cases import READING_SECONDS, Figures
from benchmarks.team.site import Review, Site
from tests.support import browser as chromium

UNTIL_ANOTHER_RECORD = """() => {
  const title = () => document.querySelector(".record h2")?.innerText, before = title();
  window.waited = new Promise(done => addEventListener("keydown", ({timeStamp}) => {
    const look = () => title() && title() !== before
      ? done(performance.now() - timeStamp) : requestAnimationFrame(look);
    look();
  }, {once: true, capture: true}));
}"""


def without_backend(site: Site, review: Review) -> int:
    """A copy with Label Studio's own settings, and no model, webhook or prediction."""
    config = site.admin.get(f"/api/projects/{review.id}/")["label_config"]
    copy = site.admin.post("/api/projects/", {"title": "No backend", "label_config": config})["id"]
    for page in site.backend.engine.label_studio.task_pages(review.id, "id,data,meta"):
        tasks = [{"data": task["data"], "meta": task["meta"]} for task in page]
        site.admin.post(f"/api/projects/{copy}/import", tasks)
    return copy


def key_press(site: Site, review: Review, turns: int = 25) -> Figures:
    projects = {"litscreen": review.id, "no backend": without_backend(site, review)}
    waits: dict[str, list[float]] = {name: [] for name in projects}
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        screens = {
            name: chromium.Screen(browser, site.admin).open(projects[name]) for name in waits
        }
        for _ in range(turns):
            for name, screen in screens.items():
                screen.choose("e")
                screen.page.evaluate(UNTIL_ANOTHER_RECORD)
                screen.page.keyboard.press("Enter")
                waits[name].append(screen.page.evaluate("window.waited") / 1000)
                time.sleep(READING_SECONDS)
    review.in_hand.clear()
    return {f"key press to the next record, {n}, s": statistics.median(waits[n]) for n in waits}
