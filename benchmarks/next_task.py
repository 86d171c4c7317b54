"""Label Studio's next-task time with litscreen, against a stub backend that answers at once.

    python -m benchmarks.next_task REVIEW.jsonl.gz --question Q

Two copies of one review are screened in turns. As in the browser, the next task is asked for
right after each decision, and then the reviewer reads.
"""

import argparse
import statistics
import threading
import time
from pathlib import Path

import waitress
from flask import Flask, request

from benchmarks.servers import running_servers
from litscreen.demo.service import free_port
from litscreen.records.reading import read_files
from tests.support.label_studio import User
from tests.support.waiting import wait_until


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


def point_at(admin: User, project: int, url: str) -> None:
    [webhook] = admin.get("/api/webhooks/", project=project)
    admin.patch(f"/api/webhooks/{webhook['id']}/", {"url": f"{url}/webhook"})
    [backend] = admin.get("/api/ml/", project=project)
    admin.patch(f"/api/ml/{backend['id']}", {"url": url, "project": project})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("review", type=Path)
    parser.add_argument("--question", required=True)
    parser.add_argument("--decisions", type=int, default=60)
    parser.add_argument("--reading-seconds", type=float, default=3.0)
    options = parser.parse_args()
    labels = {r.id: int(r.fields["label"]) for r in read_files([options.review]).records}
    with running_servers() as (label_studio, backend):
        admin = label_studio.admin
        projects = {
            name: backend.create(file=options.review, question=options.question)
            for name in ("litscreen", "stub")
        }
        point_at(admin, projects["stub"], start_stub())
        wait_until(
            lambda: (
                "-words"
                not in admin.get("/api/ml/", project=projects["litscreen"])[0]["model_version"]
            ),
            "the vectors",
            timeout=3600,
        )
        tasks = {name: admin.next_task(project) for name, project in projects.items()}
        seconds: dict[str, list[float]] = {name: [] for name in projects}
        for _ in range(options.decisions):
            for name, project in projects.items():
                included = labels[tasks[name]["data"]["record_id"]]
                admin.decide(tasks[name]["id"], "Include" if included else "Exclude")
                started = time.perf_counter()
                tasks[name] = admin.next_task(project)
                seconds[name].append(time.perf_counter() - started)
                assert tasks[name]["predictions"], f"{name} was not asked"
                time.sleep(options.reading_seconds)
    for name in projects:
        print(name, *(f"{1000 * taken:.0f}" for taken in seconds[name]))
    for summary in (statistics.median, statistics.mean, max):
        ours, stub = (1000 * summary(seconds[name]) for name in projects)
        print(
            f"{summary.__name__}: litscreen {ours:.0f} ms, stub {stub:.0f} ms, {ours / stub:.2f}x"
        )


if __name__ == "__main__":
    main()
