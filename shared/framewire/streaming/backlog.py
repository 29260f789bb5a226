"""What is still on its way through a prefix."""

from framewire.flow import stage_class
from framewire.intake import IntakeStage
from framewire.settings import Settings
from framewire.streaming.changelog import read_state
from framewire.streaming.connection import Connection
from framewire.streaming.intake_handler import restore_ledger
from framewire.streaming.layout import check_topics
from framewire.streaming.offsets import Probe, partitions_of
from framewire.streaming.topics import INPUT, ROUTES


def stage_lags(connection: Connection) -> dict[str, int]:
    """Offsets that each stage has yet to read. Asked in the order of the flow, so no message slips between two."""
    counts = check_topics(connection)
    lags = {}
    with connection.admin() as admin, Probe(connection) as probe:
        for stage, route in ROUTES.items():
            group = connection.named(stage)
            partitions = partitions_of(connection.named(route.reads), counts[route.reads])
            read = probe.beginnings(partitions)
            for partition, committed in admin.list_group_offsets(group)[group].items():
                read[partition] = max(read.get(partition, 0), committed.offset)
            lags[stage] = sum(max(0, end - read[partition]) for partition, end in probe.ends(partitions).items())
    return lags


def open_documents(connection: Connection) -> int:
    """Documents whose last piece has not come, and that intake has not closed."""
    intake = stage_class("intake")(Settings.model_validate({}))
    assert isinstance(intake, IntakeStage)
    states = read_state(connection, ROUTES["intake"].state or "", range(check_topics(connection)[INPUT]))
    return sum(restore_ledger(intake, entries).open_documents for entries in states.values())
