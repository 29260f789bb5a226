import json

import pytest

from support.reading import lines, read, read_all, refusal, said, sample, times

SAID = [("0", "Good evening."), ("1", "Thanks, José.")]
TIMES = [(0.5, 0.75), (0.75, 1.25), (2.0, 2.5), (2.5, 3.0)]


def timed(text, start, **more):
    return [{"word": word, "start": start + n, "end": start + n + 1, **more} for n, word in enumerate(text.split())]


def cues(*texts):
    return "WEBVTT\n" + "".join(f"\n00:{n:02}.000 --> 00:{n + 1:02}.000\n{text}\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    "name", ["whisperx.json", "amazon.json", "deepgram.json", "assemblyai.json", "google.json", "show.ctm", "show.vtt"]
)
def test_every_format_gives_the_same_words_speakers_and_times(name):
    (transcript,) = read(sample(name), rttm=sample("show.rttm").encode())
    assert (said(transcript), times(transcript)) == (SAID, TIMES)


def test_whisper_joins_the_parts_of_a_word_and_spreads_untimed_segments():
    parts = [{"word": word, "start": n, "end": n + 1} for n, word in enumerate([" It", " cost", " $4", ".50."])]
    segments = [{"start": 0, "end": 4, "text": "", "words": parts}, {"start": 4, "end": 6, "text": " Far too"}]
    (transcript,) = read(lines({"text": "", "segments": segments}))
    assert said(transcript) == [(None, "It cost $4.50. Far too")]
    assert times(transcript)[2:] == [(2, 4), (4, 5), (5, 6)]


def test_whisper_cpp_gives_whole_words_and_both_kinds_of_speaker_change():
    def transcript(*segments):
        timed = [{"offsets": {"from": 1000 * n, "to": 1000 * n + 1000}} | part for n, part in enumerate(segments)]
        return read(lines({"result": {"language": "en"}, "transcription": timed}))[0]

    parts = transcript(*({"text": text} for text in (" Ask", " Ok", "onkwo", " [BLANK_AUDIO]", " now")))
    assert (said(parts), times(parts)) == ([(None, "Ask Okonkwo now")], [(0, 1), (1, 3), (4, 5)])
    stereo = transcript({"text": " Why?", "speaker": "0"}, {"text": " Well.", "speaker": "?"})
    assert said(stereo) == [("0", "Why?"), (None, "Well.")]
    turns = transcript({"text": " Why?", "speaker_turn_next": True}, {"text": " Well,"}, {"text": " no."})
    assert said(turns) == [(None, "Why?"), (None, "Well, no.")]


def test_whisperx_keeps_the_words_that_it_could_not_align():
    words = [
        {"word": "in", "start": 1, "end": 2, "speaker": "S"},
        {"word": "2014"},
        {"word": "x", "start": float("nan")},
    ]
    (transcript,) = read(lines({"segments": [{"words": words}]}))
    assert (said(transcript), times(transcript)) == ([("S", "in 2014 x")], [(1, 2), (None, None), (None, None)])


def test_amazon_call_analytics():
    items = [
        {"Type": "pronunciation", "Content": "Hello", "BeginOffsetMillis": 40, "EndOffsetMillis": 330},
        {"Type": "punctuation", "Content": "?"},
    ]
    (call,) = read(lines({"Transcript": [{"ParticipantRole": "AGENT", "Items": items}]}))
    assert (said(call), times(call)) == ([("AGENT", "Hello?")], [(0.04, 0.33)])


def test_channels_that_overlap_keep_their_sentences_whole():
    left, right = timed("one two three", 0) + timed("four", 9), timed("yes indeed", 1.5)
    channels = [{"alternatives": [{"words": words}]} for words in (left, right)]
    (call,) = read(lines({"results": {"channels": channels}}))
    assert said(call) == [("0", "one two three"), ("1", "yes indeed"), ("0", "four")]


def test_google_in_its_other_spellings():
    words = [
        {"word": "Good", "endOffset": "0.500s"},
        {"word": "day", "start_time": {"nanos": 500_000_000}, "end_time": {"seconds": "1"}},
    ]
    results = [{"alternatives": [{"words": words}]}, {"alternatives": [{"transcript": " to you"}]}, {}]
    (transcript,) = read(lines({"response": {"results": results}}))
    assert (said(transcript), times(transcript)[:2]) == ([(None, "Good day to you")], [(0, 0.5), (0.5, 1)])


def test_a_failed_or_damaged_transcript_is_named():
    assert "no audio" in refusal(lines({"audio_url": "a", "words": None, "status": "error", "error": "no audio"}))
    assert refusal(sample("google.json").replace('"word"', '"w"')).endswith("as we know it: 'word' is missing")
    assert "not deepgram JSON" in refusal(sample("google.json"), format="deepgram")


def test_ctm_holds_many_recordings_and_alternatives():
    ctm = "a 1 0.0 1.0 one\nb 1 0.0 1.0 two\nb 1 * * <ALT_BEGIN>\nb 1 1.0 1.0 uh\n"
    ctm += "b 1 * * <ALT>\nb 1 1.0 1.0 um\nb 1 * * <ALT_END>\nb 1 2.0 1.0 <sil>\n"
    assert [(one.id, said(one)) for one in read(ctm)] == [("a", [(None, "one")]), ("b", [(None, "two uh")])]
    assert refusal(ctm + "b 1 soon 1.0 late\n", "x.ctm").startswith("x.ctm, line 9: expected")
    _, errors = read_all(ctm, rttm=b"SPEAKER a 1 0 9 <NA> <NA> Ana <NA>")
    assert errors == ["input: its RTTM file has no speakers for the recording 'b'"]


def test_srt_labels_and_a_number_that_is_not_a_counter():
    (captions,) = read(sample("show.srt"))
    assert said(captions) == [("HOST", "Good evening."), ("ANA RUIZ", "Thanks, José. It is 2026")]
    assert (times(captions)[0][0], times(captions)[-1]) == (0.5, (3, 4))
    assert refusal(sample("show.srt").replace("00:00:03,000\n{", "soon\n{")).startswith("input, line 6: expected two")


@pytest.mark.parametrize(
    "texts",
    [
        ("police said", "police said\nthat two men", "that two men\nhad fled"),
        (" \npolice<00:00.500><c> said</c>", "police said\n ", "police said\nthat two men", "that two men\nhad fled"),
        ("police", "police said", "police said that two", "said that two men had fled"),
    ],
)
def test_rolling_captions_repeat_no_word(texts):
    assert said(*read(cues(*texts))) == [(None, "police said that two men had fled")]


def test_a_speakers_own_repeats_are_kept():
    assert said(*read(cues("No.", "No.", "I said no", "no more"))) == [(None, "No. No. I said no no more")]


def test_changes_of_speaker_in_captions():
    (captions,) = read(cues("&gt;&gt; HOST: Well? (LAUGHS) &gt;&gt; Fine.", "- Sure?\n- Remember: -5 is cold ♪"))
    assert said(captions) == [("HOST", "Well?"), (None, "Fine."), (None, "Sure?"), (None, "Remember: -5 is cold")]


def test_a_plain_transcript():
    expected = [
        ("HOST", "Good evening."),
        ("Ana Ruiz", "Thanks, José. She told me this: it is over."),
        ("HOST", "Is it?"),
    ]
    assert said(*read(sample("interview.txt"))) == said(*read(sample("interview.txt").replace(" ", "\xa0"))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "[00:00:05] Ana: Yes.\n[00:01:10] Ben Li: No.",
        "Ana (00:05):\nYes.\n\nBen Li (01:10):\nNo.",
        "Ana  0:05\nYes.\n\nBen Li  1:10\nNo.",
    ],
)
def test_a_plain_transcript_with_times(text):
    (transcript,) = read(text)
    assert (said(transcript), [start for start, _ in times(transcript)]) == (
        [("Ana", "Yes."), ("Ben Li", "No.")],
        [5, 70],
    )


@pytest.mark.parametrize(
    "text",
    [
        "FINDINGS: No effusion.\nIMPRESSION: Normal.\n" * 2,
        "Lungs: Clear.\nHeart: Normal size.\nPleura: No effusion.\n",
        "FINDINGS:\nRight: Clear.\nLeft: A nodule.\nIMPRESSION:\nRight: Normal.\nLeft: Nodule.\n",
        "LONDON: Police arrested two men.\n\nThe mayor said: this is over.\n",
    ],
)
def test_headings_are_not_speakers(text):
    assert read(text)[0].text == text


def deepgram(text, start, is_final=True, speaker=0):
    channel = {"alternatives": [{"words": timed(text, start, speaker=speaker)}]}
    return {"type": "Results", "is_final": is_final, "channel_index": [0, 1], "channel": channel}


def amazon(text, start, is_final=True, speaker=0):
    items = [
        {
            "Type": "pronunciation",
            "Content": w["word"],
            "StartTime": w["start"],
            "EndTime": w["end"],
            "Speaker": speaker,
        }
        for w in timed(text, start)
    ]
    return {
        "Transcript": {"Results": [{"IsPartial": not is_final, "Alternatives": [{"Items": items, "Transcript": text}]}]}
    }


@pytest.mark.parametrize(
    ("message", "other"), [(deepgram, {"type": "SpeechStarted"}), (amazon, {"Transcript": {"Results": []}})]
)
def test_live_messages_become_the_pieces_of_one_document(message, other):
    stream = [
        other,
        message("could", 0, False),
        message("good", 0),
        message("", 1),
        message("day", 1),
        message("hi", 2, speaker=1),
    ]
    pieces = read(lines(*stream), id="show")
    assert [(piece.id, piece.seq, piece.final) for piece in pieces] == [("show", seq, seq == 3) for seq in range(4)]
    assert [said(piece) for piece in pieces] == [[("0", "good")], [("0", "day")], [("1", "hi")], []]
    assert [piece.turns[0].continues for piece in pieces[:3]] == [False, True, False]
    assert times(pieces[1]) == [(1, 2)]


@pytest.mark.parametrize("indent", [None, 2])
def test_vosk_messages_on_one_line_or_many(indent):
    stream = [{"partial": "could"}, {"result": timed("good day", 0), "text": "good day"}, {"text": ""}, {"text": "all"}]
    pieces = read("\n" + "".join(json.dumps(message, indent=indent) + "\n" for message in stream), live=True)
    assert [said(piece) for piece in pieces] == [[(None, "good day")], [(None, "all")], []]


def test_vosk_alternatives_give_the_best():
    message = {"alternatives": [{"text": "good day", "confidence": 9}, {"text": "could they"}], "spk": [0.1]}
    assert said(read(lines(message), live=True)[0]) == [(None, "good day")]
