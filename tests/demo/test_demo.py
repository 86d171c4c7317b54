import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import pytest
import requests
from click.testing import CliRunner

from litscreen.cli import main
from litscreen.demo.label_studio import Account
from litscreen.demo.sample import sample_review
from litscreen.demo.service import LITSCREEN, LOOPBACK, Service, free_port, is_healthy
from litscreen.records.reading import read_files
from screeners.errors import ScreeningError
from tests.support.browser import Screen
from tests.support.label_studio import User, migrated_folder
from tests.support.waiting import wait_until


class Demo(Service):
    def __init__(self, folder, log, arguments, ports):
        options = ["--folder", folder, "--port", str(ports[0]), "--backend-port", str(ports[1])]
        command = [*LITSCREEN, "demo", *arguments, *options]
        environment = {**os.environ, "LITSCREEN_DATABASE_URL": "not the demo's business"}
        super().__init__("The demo", command, environment, log, lambda: "Ctrl-C" in self.output())
        self.folder = folder

    def printed(self, label):
        return re.search(rf"{label}: +(\S+)", self.output())[1]

    def server(self, setting):
        return re.search(rf"LITSCREEN_{setting}=(\S+)", (self.folder / "settings.sh").read_text())[
            1
        ]

    @property
    def user(self):
        token = Account.kept_in(self.folder / "label-studio").token
        return User(
            self.server("LABEL_STUDIO_URL"), self.printed("Email"), self.printed("Password"), token
        )


@contextmanager
def running(folder, log, *arguments, ports):
    demo = Demo(folder, log, arguments, ports)
    try:
        demo.start()
        yield demo
        # To this process alone, which is harder on it than a terminal's Ctrl-C.
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(120) == 0
    finally:
        demo.stop()
    assert "Traceback" not in demo.output()
    assert not is_healthy(demo.server("LABEL_STUDIO_URL"))
    assert not is_healthy(demo.server("URL"))


@pytest.mark.slow
def test_a_first_run_opens_the_sample_in_a_browser(label_studio_installed, tmp_path, page):
    with running(tmp_path / "demo", tmp_path / "log", ports=(free_port(), free_port())) as demo:
        assert "Invented sample" in demo.output()
        assert re.findall(r"http\S+", demo.output()) == [demo.printed("Address")]
        page.goto(demo.printed("Address"))
        assert page.get_by_role("link", name="New review").is_visible()
        page.get_by_role("link", name="Start screening").click()
        page.get_by_role("button", name="Label All Tasks").click()
        page.get_by_text("Review question:").wait_for()
        page.keyboard.press("i")
        page.keyboard.press("Enter")
        wait_until(lambda: demo.user.get("/api/projects/1/")["total_annotations_number"] == 1)
        assert len(demo.user.queue(1)) == 300
        again = subprocess.run(demo.command, capture_output=True, text=True)
        assert "running already" in again.stderr


@pytest.mark.slow
def test_real_exports_are_screened_to_a_report_in_the_browser(
    label_studio_installed, shared, tmp_path, browser
):
    files = [shared / "exports" / name for name in ("embase.ris", "embase.csv", "scopus.ris")]
    identified = len(read_files(files).records)
    own = (*files, "--question", "How did the dinosaurs evolve?")
    with running(
        tmp_path / "demo", tmp_path / "log", *own, ports=(free_port(), free_port())
    ) as demo:
        view, screened = Screen(browser, demo.user).open(1), len(demo.user.tasks(1))
        for turn in range(screened):
            view.decide("e" if turn >= 3 else "i")
        page = view.page
        page.goto(demo.printed("Address"))
        page.get_by_role("link", name="How did the dinosaurs evolve?").click()
        with page.expect_download() as started:
            page.get_by_role("button", name="Report", exact=True).click()
        report = started.value.path().read_text("utf-8")
    assert screened < identified
    for part in [
        f"gave {identified} records, from which we removed {identified - screened} duplicates",
        "were read by one reviewer in Label Studio",
        "Records were presented likeliest first",
        "(suggest mode)",
        f"Of {screened} records screened, we excluded {screened - 3} and sought 3",
    ]:
        assert part in report
    assert "Draft" not in report


@pytest.mark.slow
def test_a_second_run_resumes_even_on_other_ports(label_studio_installed, tmp_path):
    folder, ports = tmp_path / "demo", (free_port(), free_port())
    shutil.copytree(migrated_folder(), folder / "label-studio")
    own = (sample_review(12).write(tmp_path / "my search.jsonl"), "--question", "Is $5 of use?")
    with running(folder, tmp_path / "first.log", *own, ports=ports) as first:
        assert first.server("LABEL_STUDIO_URL") == f"http://{LOOPBACK}:{ports[0]}"
        first.user.decide(first.user.next_task(1)["id"], "Include")
        assert folder.stat().st_mode & 0o077 == 0
    with (
        socket.create_server((LOOPBACK, ports[0])),
        socket.create_server((LOOPBACK, ports[1])),
        running(folder, tmp_path / "second.log", *own, ports=ports) as second,
    ):
        assert "is as you left it" in second.output()
        assert second.printed("Password") == first.printed("Password")
        [project] = second.user.get("/api/projects/")["results"]
        assert (project["task_number"], project["total_annotations_number"]) == (12, 1)
        assert second.user.next_task(1)["predictions"][0]["result"]
        with requests.Session() as visitor:
            first_page = visitor.get(second.printed("Address"), timeout=180).text
        assert all(text in first_page for text in ("Is $5 of use?", "You manage it", "New review"))
        script = 'source "$0" && "$@" doctor'
        doctor = subprocess.run(["bash", "-c", script, folder / "settings.sh", *LITSCREEN])
        assert doctor.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.ris", "--question", "Why?"], "does not exist"),
        (["empty.csv", "--question", "Why?"], "Cannot read empty.csv"),
        (["search.jsonl", "--question", " "], "question is empty"),
        (["search.jsonl"], "both a file and a question"),
        (["--question", "Why?"], "both a file and a question"),
        (["search.jsonl", "--question", "Why? " * 5000], "may have 20,000 characters"),
    ],
    ids=["absent", "empty", "blank question", "no question", "no file", "endless question"],
)
def test_bad_input_is_refused_before_anything_starts(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    sample_review(3).write(tmp_path / "search.jsonl")
    (tmp_path / "empty.csv").touch()
    ports = ["--port", str(free_port()), "--backend-port", str(free_port())]
    result = CliRunner().invoke(main, ["demo", *arguments, *ports, "--folder", "demo"])
    assert result.exit_code != 0
    assert message in result.output
    assert not (tmp_path / "demo").exists()


def test_a_server_that_dies_is_reported_with_the_end_of_its_log(tmp_path):
    command = ["sh", "-c", "echo cannot open the database"]
    service = Service("Label Studio", command, os.environ, tmp_path / "log", lambda: False)
    with pytest.raises(ScreeningError, match=r"(?s)Label Studio has stopped.*cannot open the data"):
        service.start()
