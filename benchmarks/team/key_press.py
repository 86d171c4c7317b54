"""From Enter to the next record on screen, beside the same review with a stub backend that
answers at once, and with none."""

import statistics
import threading
import time

import waitress
from flask import Flask, request
from playwright.sync_api import sync_playwright

from benchmarks.team.cases import READING_SECONDS, Figures
from benchmarks.team.site import Review, Site
from litscreen.demo.service import free_port
from tests.support import browser as chromium

UNTIL_ANOTHER_RECORD = """() => {
  const title = () => document.querySelector(".record h2")?.innerText, before = title();
  window.waited = new Promise(done => addEventListener("keydown", ({timeStamp}) => {
    const look = () => title() && title() !== before
      ? done(performance.now() - timeStamp) : requestAnimationFrame(look);
    look();
  }, {once: true, capture: true}));
}"""


def start_stub() -> str:
    app, port = Flask("stub"), free_port()
    app.add_url_rule("/health", "health", lambda: {"status": "UP"})
    app.add_url_rule("/setup", "setup", lambda: {"model_version": "stub"}, methods=["POST"])
    app.add_url_rule("/webhook", "webhook", lambda: {}, methods=["POST"])

    @app.post("/predict")
    def predict() -> dict[str, object]:
        return {"results": [{"result": [], "score": 0.5} for _ in request.get_json()["tasks"]]}

    server = waitress.create_server(app, host="127.0.0.1", port=port)
    threading.Thread(target=server.run, daemon=True).start()
    return f"http://127.0.0.1:{port}"


def with_stub(site: Site, review: Review) -> int:
    size = site.admin.get(f"/api/projects/{review.id}/")["task_number"]
    project, url = site.create(site.search(size), "--model", "words").id, start_stub()
    site.settle()
    [webhook] = site.admin.get("/api/webhooks/", project=project)
    site.admin.patch(f"/api/webhooks/{webhook['id']}/", {"url": f"{url}/webhook"})
    [backend] = site.admin.get("/api/ml/", project=project)
    site.admin.patch(f"/api/ml/{backend['id']}", {"url": url, "project": project})
    return project


def without_backend(site: Site, review: Review) -> int:
    """A copy with Label Studio's own settings, and no model, webhook or prediction."""
    config = site.admin.get(f"/api/projects/{review.id}/")["label_config"]
    copy = site.admin.post("/api/projects/", {"title": "No backend", "label_config": config})["id"]
    for page in site.backend.engine.label_studio.task_pages(review.id, "id,data,meta"):
        tasks = [{"data": task["data"], "meta": task["meta"]} for task in page]
        site.admin.post(f"/api/projects/{copy}/import", tasks)
    return copy


def key_press(site: Site, review: Review, turns: int = 20) -> Figures:
    projects = {
        "litscreen": review.id,
        "stub": with_stub(site, review),
        "no backend": without_backend(site, review),
    }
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
    assert site.admin.get("/api/ml/", project=projects["stub"])[0]["model_version"] == "stub"
    review.in_hand.clear()
    return {f"key press to the next record, {n}, s": statistics.median(waits[n]) for n in waits}
