"""Where each stage stands, as the broker sees it."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from framewire.streaming.connection import Connection
from framewire.streaming.layout import check_topics
from framewire.streaming.offsets import Probe, partitions_of
from framewire.streaming.topics import INPUT, ROUTES

SURVEY_SECONDS = 2.0


@dataclass(frozen=True)
class StageSurvey:
    """Offsets are summed over the partitions of the stage's input. A transaction adds a marker to each that it uses."""

    workers: int
    is_rebalancing: bool
    partitions: int
    written: int
    read: int
    lag: int  # without the marker at the end of each partition, so 0 when all the messages have been read


class Surveyor:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        counts = check_topics(connection)
        self._inputs = {
            stage: partitions_of(connection.named(route.reads), counts[route.reads]) for stage, route in ROUTES.items()
        }
        with ExitStack() as clients:
            self._admin = clients.enter_context(connection.admin())
            self._probe = clients.enter_context(Probe(connection))
            self._clients = clients.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clients.close()

    def survey(self) -> dict[str, StageSurvey]:
        """What was read is asked for before what was written, so no message slips between two stages."""
        connection = self._connection
        groups = [connection.named(stage) for stage in self._inputs]
        everything = [partition for partitions in self._inputs.values() for partition in partitions]
        described = connection.wait_for(lambda: self._admin.describe_groups(groups))
        committed = connection.wait_for(lambda: self._admin.list_group_offsets(groups))
        beginnings, ends = self._probe.beginnings(everything), self._probe.ends(everything)
        surveys = {}
        for (stage, partitions), group in zip(self._inputs.items(), groups, strict=True):
            offsets = {partition: position.offset for partition, position in committed[group].items()}
            read = {partition: max(beginnings[partition], offsets.get(partition, 0)) for partition in partitions}
            marker = int(ROUTES[stage].reads != INPUT)  # feeders use no transactions
            surveys[stage] = StageSurvey(
                workers=len(described[group]["members"]),
                is_rebalancing="Rebalance" in described[group]["group_state"],
                partitions=len(partitions),
                written=sum(ends[partition] for partition in partitions),
                read=sum(read.values()),
                lag=sum(max(0, ends[partition] - read[partition] - marker) for partition in partitions),
            )
        return surveys
