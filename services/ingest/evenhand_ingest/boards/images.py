"""From an image as it was sent to its pixels alone, at a size that any provider takes."""

import io

from PIL import Image, ImageOps, ImageStat

from evenhand.errors import InputError

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")  # some of Pillow's others run outside programs
_LONGEST_SIDE = 1568  # providers shrink anything larger themselves
_LARGEST_PNG = 2**20
_LIGHT_INK = 200


def cleaned(sent: bytes, most_pixels: int) -> bytes | None:
    """Upright, and with no metadata. None if it is damaged, or of a kind that is not read."""
    too_large = InputError(f"an image may have {most_pixels} pixels at most")
    try:
        with Image.open(io.BytesIO(sent), formats=_FORMATS) as opened:
            if opened.width * opened.height > most_pixels:  # known before any pixel is decoded
                raise too_large
            is_photo = opened.format in ("JPEG", "MPO")
            opened.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            ImageOps.exif_transpose(opened, in_place=True)
            image = opened.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError):
        return None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    flat = _on_a_ground(image)
    if not is_photo and len(drawing := _saved(flat, "PNG")) <= _LARGEST_PNG:
        return drawing
    return _saved(flat, "JPEG")


def _on_a_ground(image: Image.Image) -> Image.Image:
    """A canvas is often exported as ink on nothing. Being new, the result inherits no metadata."""
    ink = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    is_light = (
        ink.sum[0] > _LIGHT_INK * ink.count[0] and ink.count[0] < image.width * image.height / 2
    )
    ground = Image.new("RGB", image.size, "black" if is_light else "white")
    ground.paste(image, mask=image)
    return ground


def _saved(image: Image.Image, kind: str) -> bytes:
    image.save(written := io.BytesIO(), kind, quality=90)
    return written.getvalue()
