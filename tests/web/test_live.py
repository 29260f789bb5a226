"""Live: the updates that are kept, and a page that follows a broker."""

import orjson
from playwright.sync_api import expect

from framewire.pipeline import Pipeline, Session
from framewire.streaming.connection import Connection
from framewire.streaming.layout import Layout, create_topics
from framewire_cli.web import live
from support.web_server import serving


def test_a_page_gets_each_update_once_and_learns_what_it_missed(monkeypatch):
    monkeypatch.setattr(live, "KEPT_BYTES", 30)
    feed = live.LiveFeed(Connection())

    def since(cursor):
        reply = orjson.loads(orjson.dumps(feed.since(cursor)))
        return "".join(update["id"] for update in reply["updates"]), reply["missed"], reply["cursor"]

    feed.add({"id": "a"})
    *first, cursor = since(None)
    feed.add({"id": "b"})
    *second, cursor = since(cursor)
    assert (first, second) == (["a", False], ["b", False])
    for name in "cdef":
        feed.add({"id": name})
    assert since(cursor)[:2] == ("def", True)
    assert since(cursor + 99)[:2] == ("def", True)


def test_a_page_follows_a_transcript_and_the_wire(broker, visit):
    """The pipeline stands in for the workers, which give the same updates."""
    connection = Connection(bootstrap_servers=broker.servers, prefix="page")
    create_topics(connection, Layout(partitions=1))
    session = Session(Pipeline())
    with (
        live.LiveFeed(connection) as feed,
        serving(live=feed) as client,
        connection.producer() as producer,
    ):

        def publish(**document):
            for update in session.send(document):
                producer.send("page.results", orjson.dumps(update), update["id"].encode()).get(30)

        def say(seq, speaker, words, **others):
            publish(id="show", seq=seq, turns=[{"speaker": speaker, "text": words}], **others)

        page = visit(client.base_url.join("/#live"))
        expect(page.locator(".connection")).to_contain_text("Following")
        say(0, "Ann", "😀 police arrested tom baker on monday")
        say(1, "Bob", "he said that the bank was closed")
        expect(page.locator(".speaker")).to_have_text(["Ann"])
        expect(page.locator(".document .on-air")).to_be_visible()
        say(2, "Ann", "thank you", final=True)
        expect(page.locator(".speaker")).to_have_text(["Ann", "Bob", "Ann"])
        expect(page.locator(".on-air")).to_have_count(0)
        page.locator(".mention", has_text="tom baker").hover()
        expect(page.locator(".in-chain")).to_have_text(["tom baker", "he"])

        publish(id="wire", text="A bomb killed three people in Paris.")
        expect(page.locator(".document h2")).to_have_text("wire")
        publish(id="wire", revision=2, text="A bomb killed four people in Paris.")
        expect(page.locator(".passage")).to_have_text("A bomb killed four people in Paris.")
        listed = page.locator(".listed:visible .listed-title")
        expect(listed).to_have_text(["wire", "show"])

        page.get_by_role("combobox", name="Frame type").select_option("Arrest")
        expect(listed).to_have_text(["show"])
        expect(page.locator(".card:visible .frame-type")).to_have_text(["Arrest"])
        page.get_by_role("combobox", name="Frame type").select_option("")
        page.get_by_role("searchbox", name="Entity").fill("Paris")
        expect(listed).to_have_text(["wire"])
        publish(id="other", text="Police arrested a man in Rome.")
        publish(id="more", text="Police arrested a man in Paris.")
        expect(listed).to_have_text(["more", "wire"])

        page.get_by_role("searchbox", name="Entity").fill("")
        publish(id="late", text="It rained.", meta={"headline": "Rain", "date": "2026-03-14T23:30:00-05:00"})
        expect(page.locator(".document-heading")).to_contain_text("14 March 2026, 23:30 UTC-05:00")
        publish(id="late", status="canceled")
        expect(page.locator(".listed.canceled .listed-title")).to_have_text("Rain")
