"""Runs the commands of docs/tutorial.md, and checks what the page says of their output."""

import json
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from framewire_cli.main import framewire

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
STEP = re.compile(r"^cat (>>?) (\S+) <<'END'\n(.*?)^END$|^framewire ([^\n]*)", re.MULTILINE | re.DOTALL)


def run_page():
    for block in re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL):
        assert not STEP.sub("", block).strip()
        for redirection, name, text, arguments in STEP.findall(block):
            if arguments:
                result = CliRunner().invoke(framewire, shlex.split(arguments.replace("--to summary", "--to jsonl")))
                assert result.exit_code == 0, result.exception
                yield result.stdout
            else:
                with Path(name).open("a" if redirection == ">>" else "w") as file:
                    file.write(text)


def frames(output):
    return [
        {"topic": frame["topic"][0]["text"]} | {p["name"]: p["fields"]["value"]["value"] for p in frame["properties"]}
        for frame in json.loads(output)["frames"]
    ]


def test_the_tutorial_goes_from_ten_sentences_to_a_working_domain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learned, before, _, after, scores, proposals = run_page()

    cider = {
        "topic": "recalled",
        "Maker": "The brewery",
        "Product": "its cider",
        "Time": "Thursday",
        "Reason": "broken glass",
    }
    assert learned.startswith("Learned ")
    assert frames(before)[0] == cider
    assert [frame["topic"] for frame in frames(before)] == ["recalled"] * 3
    assert frames(after) == [
        cider | {"Status": "DONE"},
        {"topic": "pulled", "Maker": "A supermarket", "Product": "the bottles", "Time": "Friday", "Status": "DONE"},
        {"topic": "recalled", "Maker": "The pub chain", "Product": "its beer", "Status": "DENIED"},
    ]
    assert float(re.search(r"all relations.* (\S+)\n", scores)[1]) > 60
    assert all(re.fullmatch(r"#.*|\w+ \|  \| .+  # like .+", line) for line in proposals.splitlines())
