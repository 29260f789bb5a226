import random

from support.kafka_faults import SETTINGS, FaultRun
from support.kafka_workers import Deployment
from support.live_documents import mixed_documents


def test_each_result_comes_once_through_faults(broker, tmp_path):
    """The short form of benchmarks/kafka_faults.py."""
    plan = ["kill", "kill", "kill", "freeze", "scale", "restart_broker"]
    with Deployment(broker, "faults", tmp_path, partitions=4, **SETTINGS) as deployment:
        assert FaultRun(broker, deployment, mixed_documents(150, random.Random(7)), plan, seed=7).run() == []
