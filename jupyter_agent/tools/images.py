"""Makes a picture fit to send to a model."""

import io
import math

from PIL import Image as Pillow
from PIL import ImageChops, ImageFilter, ImageOps

from ..errors import AgentError, TooLarge
from .protocol import Image

# Anthropic's standard models scale down anything larger, which costs about 1,500 tokens.
LONGEST_EDGE = 1568
MOST_PIXELS = 1_150_000
# Every later request carries the image again, and a request may hold 32 MB.
MOST_BYTES = 400_000
MOST_PIXELS_DECODED = 50_000_000

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
_TOO_LARGE = f"it has over {MOST_PIXELS_DECODED // 1_000_000} million pixels"


def prepare(data: bytes) -> tuple[Image, str]:
    """The image within the providers' limits, and its size in words."""
    try:
        with Pillow.open(io.BytesIO(data), formats=_FORMATS) as picture:
            if picture.width * picture.height > MOST_PIXELS_DECODED:
                raise TooLarge(_TOO_LARGE)
            return _fit(picture, data)
    except (Pillow.DecompressionBombError, Pillow.DecompressionBombWarning):
        raise TooLarge(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise AgentError("it is damaged, or not PNG, JPEG, GIF, WebP or BMP") from None


def _fit(original: Pillow.Image, data: bytes) -> tuple[Image, str]:
    # Always decode: one damaged image in a conversation fails every later request.
    picture = ImageOps.exif_transpose(original)
    width, height = picture.size
    words = f"{width}x{height}"
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 257).convert("L")
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    scale = min(LONGEST_EDGE / max(width, height), math.sqrt(MOST_PIXELS / (width * height)))
    if scale < 1:
        smaller = (max(1, int(width * scale)), max(1, int(height * scale)))
        picture = picture.resize(smaller, Pillow.Resampling.LANCZOS, reducing_gap=2)
        words += f", shrunk to {picture.width}x{picture.height}"
    if getattr(original, "is_animated", False):
        words += ", first frame"
    elif scale >= 1 and len(data) <= MOST_BYTES and _needs_no_change(original, picture):
        return Image(data, f"image/{original.format}".lower()), words
    return _encode(_flatten(picture) if _is_see_through(picture) else picture), words


def _needs_no_change(original: Pillow.Image, picture: Pillow.Image) -> bool:
    ordinary = original.format in ("PNG", "JPEG") and original.mode in ("RGB", "RGBA", "L", "P")
    return ordinary and not original.getexif() and not _is_see_through(picture)


def _is_see_through(picture: Pillow.Image) -> bool:
    return picture.mode == "RGBA" and picture.getchannel("A").getextrema() != (255, 255)


def _flatten(picture: Pillow.Image) -> Pillow.Image:
    """Lay it on white, or on black if the ink that borders the clear parts is mostly white."""
    red, green, blue, alpha = picture.split()
    ink = alpha.point(lambda value: 255 * (value > 32))
    border = ImageChops.subtract(ink, ink.filter(ImageFilter.MinFilter(3)))
    white = ImageChops.darker(red, ImageChops.darker(green, blue)).histogram(border)[200:]
    black = ImageChops.lighter(red, ImageChops.lighter(green, blue)).histogram(border)[:90]
    ground = Pillow.new("RGBA", picture.size, "black" if sum(white) > 4 * sum(black) else "white")
    return Pillow.alpha_composite(ground, picture)


def _encode(picture: Pillow.Image) -> Image:
    """PNG keeps a plot's lines and labels sharp. Only what is too heavy for it becomes JPEG."""
    picture = picture.convert("RGB")
    for kind, quality in (("png", 0), ("jpeg", 85), ("jpeg", 60), ("jpeg", 30), ("jpeg", 10)):
        buffer = io.BytesIO()
        picture.save(buffer, kind, quality=quality)
        if buffer.tell() <= MOST_BYTES:
            return Image(buffer.getvalue(), f"image/{kind}")
    raise TooLarge(f"it does not compress to {MOST_BYTES // 1000} KB")
