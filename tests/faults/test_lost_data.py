import shutil

import pytest

from litscreen.rounds.round import run_round_now
from litscreen.store.lease import exclusively
from litscreen.store.rankings import load_ranking
from tests.support.screening import SAMPLE, Screening
from tests.support.waiting import wait_until


def delete_in_the_table(admin, project):
    selection = {"selectedItems": {"all": True, "excluded": []}}
    admin.post("/api/dm/actions", selection, id="delete_tasks_predictions", project=project)


def delete_in_the_settings(admin, project):
    """This also clears the project's model version, which turns the order random."""
    path = f"/api/projects/{project}/model-versions/"
    assert admin.request("DELETE", path, json={"model_version": "litscreen"}).ok


@pytest.mark.parametrize(
    "delete", [pytest.param(delete_in_the_table, marks=pytest.mark.slow), delete_in_the_settings]
)
def test_deleted_predictions_come_back(start_backend, label_studio, undisturbed, delete):
    backend = start_backend(label_studio, reconcile_seconds=1)
    screening = Screening(backend, label_studio.admin)
    screening.decide_all()
    screening.assert_ends_like(undisturbed)
    with exclusively(backend.engine.store, screening.key, "round"):
        delete(label_studio.admin, screening.id)
        assert label_studio.admin.queue(screening.id) == []
    screening.assert_ends_like(undisturbed)


def lose_the_store(backend, restore_from=None):
    backend.stop()
    backend.engine.store.database.dispose()
    del backend.engine
    shutil.rmtree(backend.data_dir)
    if restore_from:
        shutil.copytree(restore_from, backend.data_dir)
    backend.start()


@pytest.mark.parametrize(
    "settings",
    [{"secret": "kept outside the data folder"}, pytest.param({}, marks=pytest.mark.slow)],
    ids=["secret kept", "secret lost too"],
)
def test_a_deleted_store_rebuilds_from_label_studio(
    start_backend, label_studio, undisturbed, settings
):
    screening = Screening(start_backend(label_studio, **settings), label_studio.admin)
    screening.decide_all()
    lose_the_store(screening.backend)
    screening.assert_ends_like(undisturbed)
    assert screening.state().history.log_lost


@pytest.mark.slow
def test_no_stopping_verdict_rests_on_lost_history(start_backend, label_studio):
    backend, admin = start_backend(label_studio), label_studio.admin
    screening = Screening(backend, admin, backend.create("--recall", 0.6, "--confidence", 0.6))
    records = screening.record_ids()
    for _ in range(30):
        task = admin.next_task(screening.id)["id"]
        admin.decide(task, "Include" if SAMPLE.labels[records[task]] else "Exclude")
    before = backend.cli("status", screening.id).stdout
    assert "You may stop" in before or "Nearly there" in before
    lose_the_store(backend)
    wait_until(lambda: screening.key and load_ranking(backend.engine.store, screening.key))
    after = backend.cli("status", screening.id).stdout
    assert "No stopping verdict" in after
    assert "no log of which records the ranking drew" in " ".join(after.split())


@pytest.mark.slow
def test_a_store_restored_from_an_older_backup_catches_up(
    backend, label_studio, undisturbed, tmp_path
):
    screening = Screening(backend, label_studio.admin)
    backend.stop()
    shutil.copytree(backend.data_dir, tmp_path / "backup")
    backend.start()
    # These rounds move rank rows in ways that the backup knows nothing of.
    for task in label_studio.admin.queue(screening.id)[-3:]:
        mistake = label_studio.admin.decide(task, "Include")
        run_round_now(backend.engine, screening.key)
        label_studio.admin.undo(mistake["id"])
    lose_the_store(backend, restore_from=tmp_path / "backup")
    screening.decide_all()
    screening.assert_ends_like(undisturbed)
