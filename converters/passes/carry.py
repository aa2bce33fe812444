"""Leave out what no target may be given: reasoning, and images that a provider would refuse."""

from collections import Counter

from msgspec.structs import replace

from converters.ir import Block, Image, Reasoning, Session, Text, ToolResult
from converters.losses import with_losses

MAX_SIDE = 2000  # pixels
MAX_BASE64 = 5_000_000
_FORMATS = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}
_UNREADABLE = "[An image that could not be read was left out here.]"
_UNWANTED = "[An image was left out here, since this model may take only text.]"


def carry(session: Session, *, images: bool = True) -> Session:
    losses: Counter[str] = Counter()
    messages = [
        m
        if m.outline
        else replace(m, blocks=tuple([kept for b in m.blocks if (kept := _carried(b, losses, images))]))
        for m in session.messages
    ]
    return with_losses(replace(session, messages=tuple([m for m in messages if m.blocks])), losses)


def _carried(block: Block, losses: Counter[str], wanted: bool) -> Block | None:
    note = _UNREADABLE if wanted else _UNWANTED
    if isinstance(block, Reasoning):
        losses["reasoning"] += 1
        return None
    if isinstance(block, Image):
        return _acceptable(block, losses, wanted) or Text(note)
    if isinstance(block, ToolResult) and block.images:
        images = tuple([kept for image in block.images if (kept := _acceptable(image, losses, wanted))])
        notes = [note] * (len(block.images) - len(images))
        return replace(block, text="\n".join([block.text, *notes]), images=images)
    return block


def _acceptable(image: Image, losses: Counter[str], wanted: bool) -> Image | None:
    """Under its true media type, and small enough."""
    if not wanted:
        losses["image"] += 1
        return None
    import base64
    import io

    from PIL import Image as Pillow

    try:
        data = base64.b64decode(image.data)
        # Named formats only: some of Pillow's other decoders run outside programs.
        picture = Pillow.open(io.BytesIO(data), formats=[*_FORMATS, "BMP"])
        if picture.format in _FORMATS and max(picture.size) <= MAX_SIDE and len(image.data) <= MAX_BASE64:
            return Image(
                _FORMATS[picture.format], base64.b64encode(data).decode(), picture.width * picture.height
            )
        picture.thumbnail((MAX_SIDE, MAX_SIDE))
        flat = Pillow.new("RGB", picture.size, "white")
        clear = picture.convert("RGBA")
        flat.paste(clear, mask=clear)
        flat.save(scaled := io.BytesIO(), "JPEG", quality=80)
    except (OSError, ValueError, SyntaxError, EOFError, Pillow.DecompressionBombError):
        losses["image"] += 1
        return None
    losses["image-scaled"] += 1
    return Image("image/jpeg", base64.b64encode(scaled.getvalue()).decode(), flat.width * flat.height)
