from contextlib import ExitStack

import pytest

from litscreen.doctor import examine
from tests.support.screening import Screening
from tests.support.topology import SERVICES, Topology
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def test_a_review_runs_on_postgres_redis_and_workers(postgres, undisturbed, tmp_path):
    with ExitStack() as stack:
        topology = Topology(tmp_path, postgres, stack)
        services = {name: topology.start(name) for name in SERVICES}
        terminal, values = topology.terminal(), topology.values
        services["redis"].kill()
        services["redis"].start()
        screening = Screening(terminal, topology.admin(), terminal.create())
        screening.decide_all()
        screening.assert_ends_like(undisturbed)

        def findings():
            return [
                item for section in examine(terminal.engine.config) for item in section.findings
            ]

        wait_until(lambda: not findings(), "the doctor to find nothing")
        assert all(map(topology.passes_health_check, SERVICES))
        assert not list(tmp_path.rglob("*.sqlite*"))
        for service in services.values():
            assert service.running
            for name in values.keys() - {"ADMIN_EMAIL", "BANNED_SUBNETS"}:
                assert values[name] not in service.output()
