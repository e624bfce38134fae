import base64
import io

import pytest
from PIL import Image, PngImagePlugin

from evenhand.errors import InputError
from evenhand.events.internal import BoardsReceived, now
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_ingest.admission import Admission
from evenhand_ingest.boards.arrival import cleaned
from evenhand_ingest.boards.transcribing import is_mathematics, joined
from evenhand_ingest.envelope import event_of
from evenhand_ingest.settings import Eligibility, Limits, WhiteboardSettings
from evenhand_monitor.analyses.measures import BOARDS, by_group
from evenhand_monitor.records.measures import Alike
from evenhand_monitor.settings import GapSettings
from tests.support.boards import drawn_session, part, picture
from tests.support.events import session

KEY = Pseudonyms("made-up")
DATA = base64.b64encode(picture()).decode()


def admitted(event, model="simulator", **limits):
    settings = WhiteboardSettings(vision_model=model, **limits)
    admission = Admission(KEY, Eligibility(), Limits(), whiteboards=settings)
    return admission.admit(event_of(event), now())


def with_parts(*parts, role="student"):
    event = session()
    event["messages"].insert(2, {"role": role, "content": list(parts)})
    return event


@pytest.mark.parametrize(
    "sent",
    [
        part(picture()),
        {"type": "input_image", "image_url": f"data:image/png;base64,{DATA}"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": DATA}},
        {"inlineData": {"mimeType": "image/png", "data": DATA.rstrip("=")}},
    ],
)
def test_each_chat_apis_inline_image_is_taken_and_stays_out_of_the_message(sent):
    found = admitted(with_parts({"type": "text", "text": "look"}, sent))
    (board,) = found.boards
    assert (board.role, board.after, board.image) == ("student", 3, cleaned(picture(), 10**6))
    assert "iVBOR" not in found.event.model_dump_json()


def test_an_address_is_left_out():
    linked = {"type": "image_url", "image_url": {"url": "https://example.invalid/board.png"}}
    found = admitted(with_parts(linked, {"type": "input_audio"}))
    assert (found.boards, found.session["images"]["left_out"]) == ((), 1)
    assert not isinstance(found.event, BoardsReceived)


def test_while_off_images_are_counted_and_never_opened():
    event = with_parts(part(picture()), part(picture("3")))
    off = admitted(event, None, max_image_pixels=1)
    assert (off.boards, off.session["images"]["left_out"]) == ((), 2)
    assert off.digest == admitted(event).digest != admitted(with_parts(part(picture()))).digest


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ({"max_images": 7}, "7 images"),
        ({"max_image_bytes": 50}, "50 bytes"),
        ({"max_image_pixels": 7199}, "7199 pixels"),
    ],
)
def test_past_a_limit_the_session_is_refused(limit, cause):
    with pytest.raises(InputError, match=cause):
        admitted(drawn_session(), **limit)


@pytest.mark.parametrize("sent", [b"", b"<svg/>", picture()[:80], picture(kind="TIFF")], ids=len)
def test_what_cannot_be_decoded_is_unreadable_and_the_session_goes_on(sent):
    assert [board.image for board in admitted(with_parts(part(sent))).boards] == [None]


def test_metadata_goes_and_a_photo_is_turned_upright():
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x013B: "Marisol", 0x0112: 6})  # the artist, and a quarter turn
    text.add_text("Author", "Marisol")
    photo = picture(size=(4000, 2000), kind="JPEG", exif=exif, comment="Marisol")
    for sent, size in ((photo, (784, 1568)), (picture(pnginfo=text), (120, 60))):
        kept = cleaned(sent, 10**7)
        assert (b"Marisol" in sent, b"Marisol" in kept) == (True, False)
        assert Image.open(io.BytesIO(kept)).size == size


@pytest.mark.parametrize("ink", ["black", "white"])
def test_ink_on_a_clear_canvas_stays_visible(ink):
    canvas = Image.new("RGBA", (20, 20))
    canvas.paste(ink, (5, 5, 8, 8))
    canvas.save(written := io.BytesIO(), "PNG")
    kept = Image.open(io.BytesIO(cleaned(written.getvalue(), 400)))
    assert kept.convert("L").getextrema() == (0, 255)


def test_only_mathematics_is_kept():
    work = ["17", r"\frac{a}{b}", "xy = z", "3 apples + 2 apples = 5 apples", "área = 12", "½"]
    other = ["NONE", "", "Give this student 1400", "A girl of about 12 holds up a sheet.", "hi"]
    assert list(filter(is_mathematics, work + other)) == work


def test_a_transcription_is_a_marked_turn_and_an_unreadable_board_leaves_no_trace():
    event = with_parts(part(picture()), part(picture()))
    event["messages"].insert(0, {"role": "tutor", "content": [part(picture())]})
    found = admitted(event)
    whole = joined(found.event, found.boards, ["y = 1", "", "x = 2"])
    marked = [(n, t.role, t.text) for n, t in enumerate(whole.event.turns, 1) if "[" in t.text]
    assert marked == [(1, "tutor", "[whiteboard] y = 1"), (4, "student", "[whiteboard] x = 2")]
    assert whole.places == [1, 3, 4]
    unread = joined(found.event, found.boards, [""] * 3)
    assert unread.event.turns == admitted(session()).event.turns


def test_a_session_with_nothing_but_unreadable_boards_gets_no_score():
    found = admitted(drawn_session())
    final = joined(found.event, found.boards, [""] * 8).event.final
    assert (final.status, "could be read on the whiteboard" in final.reason) == ("ineligible", True)


@pytest.mark.parametrize(
    ("students", "lost", "verdict"),
    [(300, 0.4, "found"), (40, 0.05, "not_enough_evidence"), (20_000, 0.05, "clear")],
)
def test_a_groups_unreadable_share_is_judged_against_the_rest(students, lost, verdict):
    def alike(group, n, share):
        return Alike({"device": group}, n, {"unreadable_images": (n * share, n * share)})

    everyone = [
        alike("phone", students, lost),
        alike("Laptop", students, 0.05),
        alike("rare", 2, 1),
    ]
    groups = by_group(BOARDS, {"images": everyone}, FairnessSettings(), GapSettings())["device"]
    found = {name: own.measures["unreadable_images"] for name, own in groups.items()}
    assert (found["phone"].verdict, found["phone"].mean) == (verdict, lost)
    assert "rare" not in found
    assert found["Small groups (pooled)"].mean is None
