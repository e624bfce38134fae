"""Whether the time to read and redact a session grows in step with its length.

Each text is timed at the size of a three-hour session and at ten times that, in one run.
Linear growth gives a ratio near 10, and quadratic growth one near 100.
"""

import time
from contextlib import suppress

from evenhand.errors import InputError
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.turns import parse_transcript

USUAL_CHARACTERS = 200_000
PIECES = {
    "ordinary chat": "\nStudent: hi its Dana, i got 555 - 1234 = -679, mail me at d@example.com",
    "one long word": "a",
    "digits": "1",
    "spaces": " ",
    "dotted words": "a.",
    "dashed numbers": "555-",
    "at signs": "a@",
    "link openings": "www.",
    "apostrophes": "dana'",
    "phone cues": "call me 555 1234 ",
    "introductions": "hi im my name is ",
    "places": "i live at 12 elm st apt 4 in oak ",
    "relatives": "my mom linda and my ",
    "disclosures": "i we my family speak black ",
    "passwords": "my password is abc def ",
    "user names": "my snap is kat_09 on insta ",
    "ids": "my id is 12345 born may 3 ",
    "schools": "i go to Oak Hill High ",
    "small talk": "my mom and Mrs Lee told Maria ",
    "unknown words": "im tavionx pasword ",
    "entities": "&amp;",
    "timestamps": "\n[16:10:00] ",
    "accents": "e\u0301",
}


def seconds(piece: str, characters: int) -> float:
    text = "Student: " + piece * (characters // len(piece))
    redact = Redactor(["Dana Whitlock", "José O'Neil"])
    start = time.process_time()
    with suppress(InputError):
        for turn in parse_transcript(text):
            redact(turn.text)
    return time.process_time() - start


def main() -> None:
    print(f"{'text':<16}{'usual, s':>10}{'x10, s':>10}{'ratio':>8}")
    for name, piece in PIECES.items():
        usual, tenfold = seconds(piece, USUAL_CHARACTERS), seconds(piece, 10 * USUAL_CHARACTERS)
        print(f"{name:<16}{usual:>10.3f}{tenfold:>10.3f}{tenfold / usual:>8.1f}")


if __name__ == "__main__":
    main()
