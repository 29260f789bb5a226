"""Keeps the broker's view of the stages up to date for Prometheus."""

import logging
import time
from typing import NoReturn

from framewire.errors import FramewireError
from framewire.monitoring.metrics import BrokerMetrics, ProcessMetrics
from framewire.streaming.connection import Connection
from framewire.streaming.survey import SURVEY_SECONDS, StageSurvey, Surveyor

log = logging.getLogger(__name__)


def watch_broker(connection: Connection, process: ProcessMetrics, interval: float = SURVEY_SECONDS) -> NoReturn:
    """While Kafka does not answer there are no figures, since old ones would say that all is well."""
    health = process.health
    latest: dict[str, StageSurvey] = {}
    process.registry.register(BrokerMetrics(lambda: latest if health.is_ready() else {}))
    while True:
        try:
            with Surveyor(connection) as surveyor:
                while True:
                    health.beat()
                    latest = surveyor.survey()
                    health.set_working(True)
                    health.rest()
                    time.sleep(interval)
        except FramewireError as error:
            health.set_working(False)
            log.warning("%s; starting over", error)
            time.sleep(interval)
