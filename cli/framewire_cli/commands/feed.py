"""`framewire feed`: send documents to the workers."""

import sys

import click

from framewire.streaming.connection import Connection
from framewire_cli.feeds.input_options import Inputs, input_options
from framewire_cli.options import option, settings_options


@click.command()
@option("--realtime", is_flag=True, help="Send each transcript in pieces, at the pace at which it was spoken.")
@input_options
@settings_options("connection", Connection)
def command(inputs: Inputs, connection: Connection, realtime: bool) -> None:
    """Send documents to Kafka. An INPUT is a file, a folder, a feed's URL, or - for standard input.

    The exit status is 0 only if every input was read and the broker has all of it.
    """
    from framewire.streaming.sender import Sender
    from framewire_cli.feeds.delivery import deliver
    from framewire_cli.feeds.pacing import Paced
    from framewire_cli.feeds.report import Report, counted
    from framewire_cli.logs import log_to_stderr

    log_to_stderr()
    report = Report(shows_progress=not inputs.follow)
    with Sender(connection) as sender:
        identity = f"feed {connection.bootstrap_servers} {connection.prefix}"
        deliver(inputs, Paced(sender) if realtime else sender, report, identity=identity)
    report.note(f"the broker has {counted(report.documents, 'document')}")
    sys.exit(1 if report.problems else 0)
