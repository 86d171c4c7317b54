from litscreen.store.ledger import QUEUES
from litscreen.worker.redis_queue import TIMEOUTS


def test_every_kind_of_job_can_be_sent_through_redis():
    assert TIMEOUTS.keys() == set(QUEUES.values())
