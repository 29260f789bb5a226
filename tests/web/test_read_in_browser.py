"""Read, and the file from `extract --to html`, in Chromium."""

from pathlib import Path

from click.testing import CliRunner
from playwright.sync_api import expect

from framewire_cli.commands.extract import command as extract

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKUP = "</script><!-- <img src=x onerror=alert(1)> &amp;"
ARTICLE = (
    f"Breaking 😀🚨 news.\n\n👮 Police arrested Tom Baker on Monday. He said that the bank was closed.\n\n{MARKUP}"
)


def paste(page, text):
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("button", name="Read", exact=True).click()


def check_article(page):
    paragraphs = page.locator(".passage p")
    expect(paragraphs).to_have_text(ARTICLE.split("\n\n"))
    expect(page.locator(".passage img")).to_have_count(0)

    page.locator(".mention", has_text="Tom Baker").hover()
    expect(page.locator(".in-chain")).to_have_text(["Tom Baker", "He"])

    field = page.locator(".card", has_text="Arrest").locator(".field", has_text="Detainee")
    field.hover()
    expect(page.locator(".in-evidence")).to_have_text(["Tom Baker"])
    expect(page.locator(".in-topic")).to_have_text(["arrested"])
    expect(page.locator(".rule .walk")).to_contain_text(field.locator(".rule-id").inner_text())
    expect(page.locator(".rule code")).to_contain_text("[")

    page.locator(".sentence", has_text="arrested").press("Enter")
    expect(page.locator(".tree .word")).to_have_text(["👮", "Police", "arrested", "Tom", "Baker", "on", "Monday", "."])
    expect(page.locator(".tree .arc text", has_text="obj")).to_have_count(1)
    page.get_by_role("button", name="Next sentence").click()
    expect(page.locator(".tree .word").first).to_have_text("He")
    page.keyboard.press("Escape")
    expect(page.locator(".tree")).to_be_hidden()


def test_an_article_is_read(news, visit):
    page = visit(news.base_url)
    paste(page, ARTICLE)
    check_article(page)
    paste(page, "%PDF-1.7")
    expect(page.get_by_role("alert")).to_contain_text("PDF")


def test_the_saved_file_shows_the_same_without_a_server(visit, tmp_path):
    (tmp_path / "a.txt").write_text(ARTICLE, "utf-8")
    (tmp_path / "b.jsonl").write_text(f'{{"id": "{MARKUP}", "text": "A bomb killed three people in Paris."}}')
    inputs = [str(tmp_path / name) for name in ("a.txt", "b.jsonl")]
    assert CliRunner().invoke(extract, [*inputs, "-o", str(tmp_path / "out.html")]).exit_code == 0
    page = visit((tmp_path / "out.html").as_uri())
    check_article(page)
    page.get_by_role("searchbox", name="Entity").fill("paris")
    expect(page.locator(".listed:visible")).to_have_count(1)
    expect(page.locator(".document h2")).to_have_text(MARKUP)
    expect(page.locator(".sought")).to_have_text(["Paris"])


def test_a_dropped_transcript_shows_speakers_times_and_sentences(news, visit):
    page = visit(news.base_url)
    expect(page.get_by_role("textbox", name="Text")).to_be_visible()
    files = {name: (EXAMPLES / name).read_text() for name in ("evening-news.ctm", "evening-news.rttm")}
    drop = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(drop, files)
    expect(page.locator(".speaker")).to_have_text(["host", "reporter", "host"])
    [result] = news.post("/extract", files=[("file", item) for item in files.items()]).json()["results"]
    assert len(result["sentences"]) > 3
    expect(page.locator(".said")).to_have_text([sentence["text"] for sentence in result["sentences"]])
    expect(page.locator(".spoken", has_text="thanks david").locator("time")).to_have_text("0:09")
    expect(page.locator(".card", has_text="Arrest")).to_contain_text("reporter 0:15")


def test_twenty_thousand_words_are_laid_out_only_where_they_are_seen(news, visit):
    page = visit(news.base_url)
    filler = "Police arrested two men near the station on Monday. They said that the bank in the town was closed.\n\n"
    text = filler * 1053 + "😀 Police arrested Tom Baker."
    page.locator("[type=file]").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": text.encode()})
    expect(page.locator(".passage p")).to_have_count(1054)
    middle = page.locator(".passage p").nth(500).locator(".sentence").first
    assert not middle.evaluate("sentence => sentence.checkVisibility({contentVisibilityAuto: true})")
    page.locator(".field", has_text="Tom Baker").click()
    expect(page.locator(".in-evidence", has_text="Tom Baker")).to_be_in_viewport()
