import json
import signal
import socket

import pytest
from click.testing import CliRunner
from kafka import TopicPartition

from framewire.errors import FramewireError
from framewire_cli.commands.feed import command
from support.feed_server import feed, feed_server
from support.kafka_workers import Deployment, wait_until
from support.reading import SAMPLES


def messages_on_input(cluster, count):
    consumer = cluster.connection.consumer()
    partition = TopicPartition(cluster.connection.named("input"), 0)
    consumer.assign([partition])
    consumer.seek(partition, 0)
    messages = []

    def has_all():
        messages.extend(json.loads(record.value) for record in consumer.poll(200).get(partition, []))
        return len(messages) >= count

    try:
        wait_until(has_all, f"{count} messages")
    finally:
        consumer.close()
    return messages


def test_a_followed_feed_reaches_the_broker_once_across_a_restart(broker, tmp_path):
    with feed_server() as server, Deployment(broker, "following", tmp_path, partitions=1) as cluster:
        for count, answer in enumerate([feed("a one"), feed("b two", "a one")], 1):
            server.scripts["/wire"] = [(503, {}, ""), answer]
            options = ["--follow", "--interval", "0.1", "--state", tmp_path / "state"]
            feeder = cluster.launch("feed", "feed", server.url + "/wire", *options)
            texts = [message["text"] for message in messages_on_input(cluster, count)]
            assert cluster.end("feed", feeder, signal.SIGINT) == 0
            assert "the broker has 1 document\n" in cluster.log(feeder)
    assert texts == ["a one", "b two"]


def test_realtime_sends_pieces_and_bad_input_sets_the_status(broker, tmp_path):
    with Deployment(broker, "realtime", tmp_path, partitions=1) as cluster:
        fed = cluster.run("feed", "--realtime", tmp_path / "missing.txt", SAMPLES / "show.vtt")
        assert (fed.returncode, "missing.txt: no such file" in fed.stderr) == (1, True)
        pieces = messages_on_input(cluster, 4)
    assert [piece["turns"][0]["words"][0]["word"] for piece in pieces] == ["Good", "evening.", "Thanks,", "José."]
    assert (pieces[-1]["seq"], pieces[-1]["final"]) == (3, True)


def test_with_no_broker_feed_fails():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        arguments = ["-", "--bootstrap-servers", f"127.0.0.1:{deaf.getsockname()[1]}", "--broker-timeout", "1"]
        with pytest.raises(FramewireError, match=r"127\.0\.0\.1"):
            CliRunner().invoke(command, arguments, input="It rained.", catch_exceptions=False)
