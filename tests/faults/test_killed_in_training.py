import pytest

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.projects.create import create_project
from litscreen.review.settings import ProjectSettings
from litscreen.rounds.versions import list_versions, pin
from litscreen.store.projects import get_project
from screeners.interface import Question
from tests.support.requirements import slow
from tests.support.screening import Screening, eventually
from tests.support.waiting import wait_until

pytest.importorskip("adapters", reason="needs the training extra")
pytestmark = pytest.mark.timeout(1800)
TRAINING_SECONDS = 900
SETTINGS = ProjectSettings(fine_tune_options={"epochs": 6})
"""Progress shows once a second, and the default run could end before the fault strikes."""


class Training(Screening):
    """A review with just enough decisions, whose Start Training has been pressed."""

    def __init__(self, backend, admin):
        sample = sample_review()
        includes = [record for record in sample.records if sample.labels[record.id]][:14]
        excludes = [record for record in sample.records if not sample.labels[record.id]][:14]
        records = [record for pair in zip(includes, excludes, strict=True) for record in pair]
        project = create_project(backend.engine, records, Question(QUESTION), SETTINGS)
        super().__init__(backend, admin, project.id, records)
        for task, record in sorted(self.record_ids().items())[:22]:
            admin.decide(task, "Include" if sample.labels[record] else "Exclude")

    def start(self):
        self.user.start_training(self.id)

        def is_under_way():
            job = self.job("fine-tune")
            return job and job.state == "running" and job.done > 0

        wait_until(is_under_way, "training to get under way", TRAINING_SECONDS, interval=0.05)

    def end(self):
        def has_ended():
            return self.job("fine-tune").state not in ("waiting", "running")

        wait_until(has_ended, "training to end", TRAINING_SECONDS)
        return self.job("fine-tune")

    def versions(self):
        return list_versions(self.backend.engine.store, self.key)

    def serve_the_version(self):
        """So few decisions promote nothing, so the version is pinned."""
        from screeners.adapters.screener import AdapterScreener

        engine, [version] = self.backend.engine, self.versions()
        AdapterScreener.load(engine.config.data_dir / version.folder)
        pin(engine, get_project(engine.store, self.key), version.name)
        wait_until(lambda: version.name in self.state().model_version, "the version to be served")
        eventually(self.assert_whole)


@pytest.fixture(scope="module")
def undisturbed_training(start_module_backend, label_studio):
    training = Training(start_module_backend(label_studio), label_studio.admin)
    training.start()
    assert training.end().state == "finished"
    training.serve_the_version()
    outcome = training.outcome()
    training.backend.close()
    return outcome


@pytest.mark.parametrize("victim", ["backend", *map(slow, ["worker", "redis", "label-studio"])])
def test_one_whole_version_comes_of_it(start_site, label_studio, undisturbed_training, victim):
    site = start_site(on_redis=victim != "backend", queues=("rounds encoding", "training"))
    training = Training(site.backend, label_studio.admin)
    training.start()
    site.parts[victim].kill()
    assert training.versions() == []
    if victim in ("redis", "label-studio"):
        training.end()
    site.parts[victim].start()
    assert training.end().state == "finished"
    training.serve_the_version()
    training.assert_ends_like(undisturbed_training)


@pytest.mark.slow
def test_weights_cut_short_by_a_full_disk_are_never_served(
    small_disk, start_backend, label_studio, undisturbed_training
):
    backend = start_backend(label_studio, data_dir=small_disk.folder)
    training = Training(backend, label_studio.admin)
    training.start()
    # Room for the store's writes, but not for the weights.
    with small_disk.full(but_for=1 << 20):
        failed = training.end()
        assert (failed.state, training.versions()) == ("failed", [])
        assert "No space left" in failed.message
    assert "finetuned" not in training.state().model_version
    training.start()
    assert training.end().state == "finished"
    training.serve_the_version()
    training.assert_ends_like(undisturbed_training)
