import pytest

from framewire import Pipeline
from framewire.domain import load_domain

MODEL_CASE = """CT CHEST WITH CONTRAST, 12 March 2024

A large mass lesion in the posterior segments of the right upper lobe has grown. It now measures 5.3 x 8 x 8 cm \
(previously 4.1 x 6 x 6.5 cm). It contains areas of necrosis. This lesion touches the pleura.
"""


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(domain="radiology")


def values(frame, name):
    found = (p["fields"] for p in frame["properties"] if p["name"] == name)
    return [{key: field["value"] for key, field in fields.items()} for fields in found]


def existence(result):
    return {frame["term"]: values(frame, "Existence")[0] for frame in result["frames"]}


def test_four_sentences_about_one_mass_give_one_frame(pipeline):
    [frame] = pipeline(MODEL_CASE)["frames"]

    assert frame["term"] == "mass"
    assert [reference["text"] for reference in frame["topic"]] == ["mass lesion", "It", "It", "lesion"]
    assert values(frame, "Exam") == [{"type": "chest CT", "date": "12 March 2024"}]
    assert values(frame, "Existence") == [{"value": "PRESENT", "certainty": "DEFINITE", "evidence": "OBSERVED"}]
    assert values(frame, "Quantity") == [{"value": "SINGLE"}]
    assert values(frame, "Location") == [
        {"value": "posterior segment of right upper lobe", "relation": "IN"},
        {"value": "pleura", "relation": "BORDERING"},
    ]
    extents = {"extents": "5.3 x 8 x 8", "left_right": "5.3", "front_back": "8", "head_foot": "8", "units": "CM"}
    assert values(frame, "Size") == [{"value": "LARGE"}, {"value": "5.3 x 8 x 8 cm", **extents}]
    assert values(frame, "EarlierSize") == [{"value": "4.1 x 6 x 6.5 cm"}]
    assert values(frame, "SizeTrend") == [{"value": "INCREASING"}]
    assert values(frame, "InternalArchitecture") == [{"value": "necrosis"}]


def test_the_model_case_is_not_among_the_examples():
    texts = " ".join(example.text for example in load_domain("radiology").examples())
    assert not any(sentence.strip(". \n") in texts for sentence in MODEL_CASE.split("\n\n")[1].split(". ")[:3])


def test_a_finding_has_nineteen_properties_and_other():
    frames = load_domain("radiology").definition.frames.values()
    assert len({name for frame in frames for name in frame.properties} - {"Other"}) == 19


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No effusion, mass or pneumothorax.", dict.fromkeys(["pleural effusion", "mass", "pneumothorax"], "ABSENT")),
        ("A nodule was not seen.", {"nodule": "ABSENT"}),
        ("There is emphysema but no edema.", {"emphysema": "PRESENT", "edema": "ABSENT"}),
        ("The left infiltrate has resolved.", {"infiltrate": "ABSENT"}),
        ("No change in the left effusion.", {"pleural effusion": "PRESENT"}),
        ("The heart is markedly enlarged.", {"cardiomegaly": "PRESENT"}),
        ("The heart size is normal.", {"cardiomegaly": "ABSENT"}),
        ("The left hilum is enlarged.", {"enlargement": "PRESENT"}),
        ("There is subcutaneous emphysema.", {"subcutaneous emphysema": "PRESENT"}),
        ("INDICATION: Pneumonia.\nFINDINGS: There is mild edema.", {"edema": "PRESENT"}),
    ],
)
def test_existence(pipeline, text, expected):
    assert {term: fields["value"] for term, fields in existence(pipeline(text)).items()} == expected


@pytest.mark.parametrize(
    ("text", "certainty"),
    [
        ("There is lingular pneumonia.", "DEFINITE"),
        ("The opacity probably represents pneumonia.", "LIKELY"),
        ("The opacity may represent pneumonia.", "POSSIBLE"),
        ("Early pneumonia cannot be excluded.", "POSSIBLE"),
    ],
)
def test_certainty(pipeline, text, certainty):
    assert existence(pipeline(text))["pneumonia"]["certainty"] == certainty


@pytest.mark.parametrize(
    ("text", "references"),
    [
        ("There is a nodule in the left apex. The nodule measures 6 mm.", [2]),
        ("There is a nodule in the left apex. There is a nodule in the right lower lobe.", [1, 1]),
        ("There is a right effusion. There is a left effusion.", [1, 1]),
        ("There is a right effusion. The effusion has resolved.", [1, 1]),
        ("FINDINGS: There is mild emphysema.\nIMPRESSION: Mild emphysema.", [2]),
    ],
)
def test_frames_of_one_finding_merge(pipeline, text, references):
    assert [len(frame["topic"]) for frame in pipeline(text)["frames"]] == references
