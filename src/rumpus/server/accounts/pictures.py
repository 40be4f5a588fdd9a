"""Turns an upload into a small PNG that keeps nothing of the file but its pixels."""

import io

from PIL import Image, ImageOps

from rumpus.server.http import Problem

SIDE = 256
MOST_PIXELS = 25_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def reencode(upload: bytes) -> bytes:
    try:
        with Image.open(io.BytesIO(upload), formats=_FORMATS) as image:
            image.draft(None, (SIDE, SIDE))  # A JPEG is decoded small, so any camera's photo passes.
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            upright = ImageOps.exif_transpose(image)
        if upright.mode == "I;16":
            upright = upright.point(lambda value: value / 256)  # Converting would clip it to white.
        picture = upright.convert("RGBA")
        picture.thumbnail((SIDE, SIDE))
    except Image.DecompressionBombError:
        raise Problem(400, f"A picture has at most {MOST_PIXELS:,} pixels") from None
    except Exception:  # Pillow reports a damaged file with many kinds of error.
        raise Problem(400, "The picture is not a readable PNG, JPEG, GIF or WebP file") from None
    picture.info.clear()
    encoded = io.BytesIO()
    picture.save(encoded, "PNG")
    return encoded.getvalue()
