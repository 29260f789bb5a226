"""The shipped news rules, on plain sentences that they were not learned from."""

import pytest

from framewire import Pipeline
from framewire.domain import load_domain

ROLES = [
    ("The governor said the harbour would reopen.", "Statement",
     {"Speaker": ["The governor"], "Content": ["the harbour would reopen"]}),
    ('"We are ready," the captain told reporters on Friday.', "Statement",
     {"Speaker": ["the captain"], "Content": ["We are ready"], "Addressee": ["reporters"], "Time": ["Friday"]}),
    ("The lake is shrinking, say scientists.", "Statement",
     {"Speaker": ["scientists"], "Content": ["The lake is shrinking"]}),
    ("A bombing near Kabul closed the road.", "Attack", {"Place": ["Kabul"]}),
    ("An attack by rebels ended the ceasefire.", "Attack", {"Attacker": ["rebels"]}),
    ("The US airstrike was criticised.", "Attack", {"Attacker": ["US"]}),
    ("Militants attacked a hotel in Nairobi on Tuesday.", "Attack",
     {"Attacker": ["Militants"], "Target": ["a hotel"], "Place": ["Nairobi"], "Time": ["Tuesday"]}),
    ("A grenade exploded in Karachi.", "Attack", {"Instrument": ["A grenade"], "Place": ["Karachi"]}),
    ("Five farmers were killed by rebels in Colombia.", "Death",
     {"Victim": ["Five farmers"], "Agent": ["rebels"], "Place": ["Colombia"]}),
    ("The flood killed two women and a child.", "Death", {"Cause": ["The flood"], "Victim": ["two women", "a child"]}),
    ("Four passengers were injured on Sunday.", "Injury", {"Victim": ["Four passengers"], "Time": ["Sunday"]}),
    ("Detectives arrested a teacher in Dublin.", "Arrest",
     {"Agent": ["Detectives"], "Detainee": ["a teacher"], "Place": ["Dublin"]}),
    ("The driver was charged with theft.", "Charge", {"Defendant": ["The driver"], "Offence": ["theft"]}),
    ("The mayor met the ambassador in Rome.", "Meeting",
     {"Participant": ["The mayor", "the ambassador"], "Place": ["Rome"]}),
    ("The board appointed Laura Chen as treasurer.", "Appointment",
     {"Agent": ["The board"], "Person": ["Laura Chen"], "Position": ["treasurer"]}),
    ("David Moore resigned as chairman on Monday.", "Departure",
     {"Person": ["David Moore"], "Position": ["chairman"], "Time": ["Monday"]}),
    ("The bank acquired a rival for $90 million.", "Acquisition",
     {"Buyer": ["The bank"], "Asset": ["a rival"], "Price": ["$90 million"]}),
    ("Revenue rose 6% to $75 million in the second quarter.", "Figure",
     {"Metric": ["Revenue"], "Change": ["6%"], "Amount": ["$75 million"], "Period": ["the second quarter"]}),
]  # fmt: skip

STATUSES = [
    ("The treasurer resigned.", "Departure", "HAPPENED"),
    ("The owner was not arrested.", "Arrest", "DENIED"),
    ("Nobody was killed.", "Death", "DENIED"),
    ("The rebels denied attacking the village.", "Attack", "DENIED"),
    ("The man tried to kill a guard.", "Death", "AVERTED"),
    ("The gang threatened to kill the witness.", "Death", "FEARED"),
    ("The ministers will meet on Thursday.", "Meeting", "PLANNED"),
    ("The firm plans to acquire a competitor.", "Acquisition", "PLANNED"),
    ("The owner could be charged with fraud.", "Charge", "POSSIBLE"),
    ("She is accused of killing a patient.", "Death", "ALLEGED"),
]

OTHER_SENSES = [
    "My uncle had a heart attack.",
    "The unions struck a deal.",
    "The hotel charged a fee.",
    "The factory met the target.",
    "He left the kitchen.",
    "The state abolished the death penalty.",
    "They bought some apples.",
    "The shop sold 500 units.",
    "The columnist attacked the ruling.",
    "The wheel stuck in a ditch.",
    "Poachers killed a tiger.",
    "The farmers burned the stubble.",
    "Ireland elected to bat.",
    "Laura Chen attacked David Moore for his record.",
    "Republicans attacked the president on trade.",
    "An explosion at a chemical plant closed the road.",
    "Two gas tanks exploded.",
    "A barn caught fire on Monday.",
    "The detention centre has closed.",
    "The scheme met with approval.",
    "The policy aims at harm reduction.",
    "Tenants are under great stress.",
]


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(domain="news")


def only_frame(result, frame_type):
    (frame,) = (frame for frame in result["frames"] if frame["type"] == frame_type)
    return frame


def values(frame, name, field="value"):
    return [p["fields"][field]["value"] for p in frame["properties"] if p["name"] == name]


@pytest.mark.parametrize(("text", "frame_type", "roles"), ROLES)
def test_roles(pipeline, text, frame_type, roles):
    frame = only_frame(pipeline(text), frame_type)
    assert {p["name"]: values(frame, p["name"]) for p in frame["properties"]} == {**roles, "Status": ["HAPPENED"]}


@pytest.mark.parametrize(("text", "frame_type", "status"), STATUSES)
def test_status(pipeline, text, frame_type, status):
    assert values(only_frame(pipeline(text), frame_type), "Status") == [status]


@pytest.mark.parametrize(("verb", "direction"), [("increased", "UP"), ("declined", "DOWN")])
def test_a_change_has_a_direction(pipeline, verb, direction):
    frame = only_frame(pipeline(f"Net income {verb} 4% last year."), "Figure")
    assert values(frame, "Change", "direction") == [direction]


@pytest.mark.parametrize("text", OTHER_SENSES)
def test_other_senses_open_no_frame(pipeline, text):
    assert pipeline(text)["frames"] == []


def test_a_named_person_with_a_weapon_is_no_critic(pipeline):
    frame = only_frame(pipeline("David Moore attacked a guard with a knife."), "Attack")
    assert values(frame, "Attacker") == ["David Moore"]


def test_a_visitor_is_no_victim_and_a_hospital_no_scene(pipeline):
    frame = only_frame(pipeline("Mayor Daniel Reyes visited the injured at St. Anne's Hospital."), "Injury")
    assert values(frame, "Victim") == values(frame, "Place") == []


def test_an_apposition_fills_a_role_once(pipeline):
    frame = only_frame(pipeline("A spokesman for the port, Karl Brandt, said that the crane was safe."), "Statement")
    assert len(values(frame, "Speaker")) == 1


def test_claiming_a_deed_is_no_statement(pipeline):
    frame = only_frame(pipeline("The Interior Ministry said that no group had claimed the bombing."), "Statement")
    assert values(frame, "Content") == ["that no group had claimed the bombing"]


def test_speech(pipeline):
    result = pipeline({"id": "talk", "turns": [{"speaker": "A", "text": "the police arrested three students"}]})
    assert values(only_frame(result, "Arrest"), "Detainee") == ["three students"]


def test_every_frame_type_is_tested():
    assert {frame_type for _, frame_type, _ in ROLES} == set(load_domain("news").definition.frames)
