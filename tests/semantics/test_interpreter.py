import pytest

from support.small_domain import SmallDomain

FINDINGS = SmallDomain(
    """
frame Finding
  never in: history
  Existence
    value: ABSENT PRESENT, default PRESENT
    certainty: POSSIBLE DEFINITE, default DEFINITE
  Location
    value: term
    relation: BORDERING IN, on value
  Size
    value: LARGE phrase
    width: phrase, from value.extents.0/2
    depth: phrase, from value.extents.2
    units: MM CM, from value.unit
""",
    """
effusion, mass, pneumothorax | | abnorm.finding
right upper lobe, RUL | noun | anatomy | right upper lobe
pleura | | anatomy
""",
    """
extent Location.value: left det amod
r1 Finding: [sem:abnorm]
r2 Existence.value=PRESENT: [] up [word:see]  covers 90, errors 0
r3 Existence.value=ABSENT: [] up [word:see child:word:not]  covers 1, errors 0
r4 Existence.value=ABSENT: [] down [via:det word:no]
r5 Existence.certainty=POSSIBLE: [] near [word:possible left !across:word:but]
r6 Location.value: [] down [sem:anatomy]
r7 Location.relation=IN: [] down [word:in]
r8 Location.relation=BORDERING: [] down [word:against]
r9 Size.value=LARGE: [] down [word:large]
r10 Size.value: [] down [sem:unit.measurement]
""",
)
ATTACK_RULES = """
extent Attacker.value: left det amod acl; right acl acl:relcl; further right all
extent Target.value: left det amod; right nmod:of; further left all
r1 Attack: [word:attack]  covers 9, errors 0
r2 Attack: [word:shoot]  covers 2, errors 0
r3 Attacker.value: [] down [via:subject]
r4 Target.value: [] down [via:object]
"""
ATTACKS = SmallDomain("frame Attack\n  Attacker\n  Target", rules=ATTACK_RULES)
TWO_ATTACKS = "Rebels/NNS/2/nsubj shot/VBD/0/root and/CC/4/cc attacked/VBD/2/conj guards/NNS/4/obj"


def existence(tree):
    return {term: properties[0][1] for term, properties in FINDINGS.frames(tree).items()}


def test_one_no_makes_three_findings_absent():
    tree = "No/DT/2/det effusion/NN/0/root ,/,/4/punct mass/NN/2/conj or/CC/6/cc pneumothorax/NN/2/conj"
    absent = {"value": "ABSENT", "certainty": "DEFINITE"}
    assert existence(tree) == {"effusion": absent, "mass": absent, "pneumothorax": absent}


def test_the_earlier_value_wins_however_reliable_the_later_rule():
    assert (
        existence("Mass/NN/4/nsubj:pass was/VBD/4/aux:pass not/RB/4/advmod seen/VBN/0/root")["mass"]["value"]
        == "ABSENT"
    )


def test_only_a_default_has_no_evidence():
    [frame] = FINDINGS.read("Mass/NN/2/nsubj:pass seen/VBN/0/root")
    value, certainty = frame.properties[0].fields.values()
    assert (value.value, value.rule, len(value.evidence)) == ("PRESENT", "r2", 1)
    assert (certainty.value, certainty.rule, certainty.evidence) == ("DEFINITE", None, [])


def test_near_ignores_the_tree_and_can_be_stopped():
    found = existence("possible/JJ/0/root effusion/NN/1/dep but/CC/4/cc mass/NN/1/dep")
    assert (found["effusion"]["certainty"], found["mass"]["certainty"]) == ("POSSIBLE", "DEFINITE")


def test_a_field_on_another_goes_with_its_own_phrase():
    tree = "mass/NN/0/root in/IN/4/case the/DT/4/det RUL/NNP/1/nmod against/IN/6/case pleura/NN/1/nmod"
    assert FINDINGS.frames(tree)["mass"][1:] == [
        ("Location", {"value": "right upper lobe", "relation": "IN"}),
        ("Location", {"value": "pleura", "relation": "BORDERING"}),
    ]


def test_fields_are_copied_from_a_measurement():
    tree = "large/JJ/6/amod 1.2/CD/5/nummod x/SYM/4/cc 3/CD/2/conj cm/NN/6/compound mass/NN/0/root"
    assert FINDINGS.frames(tree)["mass"][1:] == [
        ("Size", {"value": "LARGE"}),
        ("Size", {"value": "1.2 x 3 cm", "width": "1.2", "units": "CM"}),
    ]


def test_a_section_is_skipped_by_a_whole_word_of_its_heading():
    assert FINDINGS.frames("mass/NN/0/root", section="clinical history") == {}
    assert list(FINDINGS.frames("mass/NN/0/root", section="prehistory")) == ["mass"]


@pytest.mark.parametrize(
    ("tree", "attackers", "targets"),
    [
        ("Guards/NNS/3/nsubj:pass were/VBD/3/aux:pass attacked/VBN/0/root by/IN/5/case rebels/NNS/3/obl:agent",
         ["rebels"], ["Guards"]),
        ("Rebels/NNS/2/nsubj tried/VBD/0/root to/TO/4/mark attack/VB/2/xcomp", ["Rebels"], []),
        ("He/PRP/2/nsubj told/VBD/0/root rebels/NNS/2/obj to/TO/5/mark attack/VB/2/xcomp", ["rebels"], []),
        ("the/DT/2/det men/NNS/0/root who/WP/4/nsubj attacked/VBD/2/acl:relcl", ["the men"], []),
        ("a/DT/2/det town/NN/0/root attacked/VBN/2/acl", [], ["a town"]),
        ("They/PRP/2/nsubj attack/VBP/0/root men/NNS/2/obj and/CC/5/cc boys/NNS/3/conj", ["They"], ["men", "boys"]),
        ("Attack/VB/0/root the/DT/3/det port/NN/1/obj of/IN/5/case Aden/NNP/3/nmod at/IN/7/case dawn/NN/3/nmod",
         [], ["the port of Aden"]),
        (TWO_ATTACKS, ["Rebels"], ["guards"]),
    ],
)  # fmt: skip
def test_two_rules_find_roles_in_many_constructions(tree, attackers, targets):
    wanted = [("Attacker", {"value": value}) for value in attackers] + [
        ("Target", {"value": value}) for value in targets
    ]
    frames = ATTACKS.frames(tree)
    assert "attack" in frames
    assert all(properties == wanted for properties in frames.values())


def test_explain_gives_the_words_of_the_path_and_the_rule():
    [frame] = ATTACKS.read("Rebels/NNS/2/nsubj attacked/VBD/0/root", explain=True)
    assert frame.properties[0].fields["value"].path == "attacked -nsubj-> Rebels  by  [] down [via:subject]"


def test_a_topic_without_what_it_needs_is_dropped():
    domain = SmallDomain("frame Attack\n  needs: Target\n  Attacker\n  Target", rules=ATTACK_RULES)
    assert domain.frames("Rebels/NNS/2/nsubj attacked/VBD/0/root") == {}
    assert list(domain.frames(TWO_ATTACKS)) == ["shoot", "attack"]


def test_one_topic_a_sentence_keeps_the_most_reliable():
    domain = SmallDomain("one topic a sentence\nframe Attack\n  Attacker\n  Target", rules=ATTACK_RULES)
    assert list(domain.frames(TWO_ATTACKS)) == ["attack"]


def test_one_role_a_phrase_keeps_the_most_reliable():
    rules = f"{ATTACK_RULES}r5 Attacker.value: [] down [via:obj]  covers 1, errors 3"
    frames, tree = "frame Attack\n  Attacker\n  Target", "Attack/VB/0/root Aden/NNP/1/obj"
    assert [name for name, _ in SmallDomain(frames, rules=rules).frames(tree)["attack"]] == ["Attacker", "Target"]
    assert SmallDomain(f"one role a phrase\n{frames}", rules=rules).frames(tree) == {
        "attack": [("Target", {"value": "Aden"})]
    }


@pytest.mark.parametrize(
    ("option", "link", "attackers"),
    [
        ("", "4/nsubj", ["Rebels", "Karsi"]),
        (", parsed", "4/nsubj", ["Karsi"]),
        (", parsed", "1/conj", ["Rebels", "Karsi"]),
    ],
)
def test_a_parsed_field_takes_one_of_two_subjects_but_every_conjunct(option, link, attackers):
    domain = SmallDomain(f"frame Attack\n  Attacker\n    value: phrase{option}\n  Target", rules=ATTACK_RULES)
    tree = f"Rebels/NNS/4/nsubj ,/,/3/punct Karsi/NNP/{link} attacked/VBD/0/root"
    assert [fields["value"] for _, fields in domain.frames(tree)["attack"]] == attackers


def test_an_exception_overrules_a_learned_rule_but_not_a_persons():
    frames, rules = "frame Attack\n  Attacker\n  Target", f"{ATTACK_RULES}r5 Attack=NONE: [object:word:guard]\n"
    assert SmallDomain(frames, rules=rules).frames(TWO_ATTACKS) == {}
    assert list(SmallDomain(frames, rules=f"{rules}mine Attack: [word:shoot]").frames(TWO_ATTACKS)) == ["shoot"]


def test_an_exception_leaves_the_sentence_to_another_topic():
    rules = f"{ATTACK_RULES}r5 Attack=NONE: [word:attack]"
    domain = SmallDomain("one topic a sentence\nframe Attack\n  Attacker\n  Target", rules=rules)
    assert list(domain.frames(TWO_ATTACKS)) == ["shoot"]
