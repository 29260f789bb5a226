"""Where the commands that talk to Kafka log to."""

import logging


def log_to_stderr(level: int = logging.WARNING) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("framewire").setLevel(level)
    logging.getLogger("framewire_cli").setLevel(level)
    # The client's own log repeats itself many times a second, and can quote messages. What matters reaches ours.
    logging.getLogger("kafka").propagate = False
