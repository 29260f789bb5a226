"""Made-up articles and transcripts, and the pieces in which a recogniser would send a transcript."""

PEOPLE = ("Ana Ruiz", "Tom Baker", "Mei Chen", "Omar Haddad", "Julia Novak")
PLACES = ("Lima", "Chicago", "Berlin", "Cairo", "Tokyo")
SENTENCES = (
    "Police arrested {person} in {place} on Friday.",
    "{person} said that the company would open a factory in {place}.",
    "A bomb killed {number} people in {place}.",
    "She met {person} after the attack.",
    "He told reporters that the government had paid ${number} million.",
)


def _sentences(generator, count):
    for template in generator.choices(SENTENCES, k=count):
        person, place = generator.choice(PEOPLE), generator.choice(PLACES)
        yield template.format(person=person, place=place, number=generator.randint(2, 90))


def article(document_id, generator, paragraphs=2):
    return {"id": document_id, "text": "\n\n".join(" ".join(_sentences(generator, 2)) for _ in range(paragraphs))}


def transcript(document_id, generator, turns=3, sentences=3):
    spoken, time = [], 0.0
    for turn in range(turns):
        words = []
        for sentence in _sentences(generator, sentences):
            for word in sentence.lower().rstrip(".").split():
                words.append({"word": word, "start": time, "end": time + 0.25})
                time += 0.25
            time += 0.5
        spoken.append({"speaker": "AB"[turn % 2], "words": words})
    return {"id": document_id, "turns": spoken}


def mixed_documents(count, generator, name="doc"):
    """One in five is a transcript."""
    return [(article if number % 5 else transcript)(f"{name}-{number}", generator) for number in range(count)]


def in_pieces(document, generator, most_words=20):
    pieces = []
    for turn in document["turns"]:
        first = 0
        while first < len(turn["words"]):
            stop = first + generator.randint(1, most_words)
            part = {**turn, "words": turn["words"][first:stop], "continues": first > 0}
            pieces.append({"id": document["id"], "seq": len(pieces), "turns": [part]})
            first = stop
    pieces[-1]["final"] = True
    return pieces
