"""Prometheus metrics. Those of jobs come from the store, so they cover every worker."""

import time
from collections import Counter
from collections.abc import Iterator

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from litscreen.store import Store
from litscreen.store.ledger import QUEUES, list_jobs
from litscreen.store.tables import now
from litscreen.web.access import admin_only, is_local_program

TOTALS = {
    "runs": "Jobs that came to an end.",
    "failures": "Jobs that failed.",
    "seconds": "Time spent in jobs.",
}


class JobMetrics(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        jobs, queues = list_jobs(self._store), sorted(set(QUEUES.values()))
        counts = Counter((QUEUES[job.kind], job.state) for job in jobs)
        depth = GaugeMetricFamily(
            "litscreen_queue_jobs", "Jobs by state.", labels=["queue", "state"]
        )
        wait = GaugeMetricFamily(
            "litscreen_queue_wait_seconds", "Age of the oldest waiting job.", labels=["queue"]
        )
        for queue in queues:
            for state in ("waiting", "running", "failed"):
                depth.add_metric([queue, state], counts[queue, state])
            waiting = (j for j in jobs if QUEUES[j.kind] == queue and j.state == "waiting")
            ages = ((now() - job.requested_at).total_seconds() for job in waiting)
            wait.add_metric([queue], max(ages, default=0))
        yield from (depth, wait)
        for column, meaning in TOTALS.items():
            total = CounterMetricFamily(f"litscreen_job_{column}", meaning, labels=["kind"])
            for kind in QUEUES:
                total.add_metric(
                    [kind], sum(getattr(job, column) for job in jobs if job.kind == kind)
                )
            yield total


def add_metrics(app: Flask, store: Store) -> None:
    registry = CollectorRegistry()
    registry.register(JobMetrics(store))
    seconds = Histogram(
        "litscreen_request_seconds", "Time to answer.", ["route", "status"], registry=registry
    )

    @app.after_request
    def observe(response: Response) -> Response:
        # The endpoint's name, since a path may hold a secret.
        route = (request.endpoint or "unknown").rpartition(".")[2]
        seconds.labels(route, response.status_code).observe(time.perf_counter() - g.started)
        return response

    @app.before_request
    def start_clock() -> None:
        g.started = time.perf_counter()

    def exposition() -> Response:
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

    @app.get("/metrics")
    def metrics() -> Response:
        return exposition() if is_local_program() else admin_only(exposition)()
