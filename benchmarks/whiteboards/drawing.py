"""Made-up boards: lines of school algebra, some wrong, with each character tilted and shifted."""

import io
import random

from PIL import Image, ImageDraw, ImageFont

_INKS = ("black", "navy", "darkgreen", "darkred")


def work(chance: random.Random) -> list[str]:
    """One in four ends on a slip, which a reader must copy and not correct."""
    a, b, x = chance.randint(2, 9), chance.randint(2, 30), chance.randint(2, 12)
    slip = chance.choice((0, 0, 0, 1))
    return chance.choice(
        (
            [f"{a}x + {b} = {a * x + b}", f"x = {x + slip}"],
            [f"{a}(y - {x}) = {a * b}", f"y = {b + x + slip}"],
            [f"{b * 7} - {x} = {b * 7 - x}", f"{a * x} / {a} = {x + slip}"],
            [f"1/{a} + 1/{x}", f"= {a + x + slip}/{a * x}"],
            [f"{a}n > {a * x}", f"n > {x + slip}"],
        )
    )


def drawn(lines: list[str], chance: random.Random) -> bytes:
    board, ink = Image.new("RGB", (512, 256), "white"), chance.choice(_INKS)
    for row, line in enumerate(lines):
        left = chance.uniform(10, 40)
        for character in line:
            font = ImageFont.load_default(chance.randint(42, 50))
            stamp = Image.new("L", (80, 80))
            ImageDraw.Draw(stamp).text((20, 10), character, 255, font)
            stamp = stamp.rotate(chance.uniform(-10, 10), Image.Resampling.BICUBIC)
            board.paste(ink, (int(left), 30 + 95 * row + chance.randint(-4, 4)), stamp)
            left += font.getlength(character) + chance.uniform(1, 4)
    board.save(written := io.BytesIO(), "PNG")
    return written.getvalue()
