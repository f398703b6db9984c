"""What the check boxes, option buttons, boxes and labels of Microsoft Forms show, as [MS-OFORMS] defines them."""

from mediacrawl_extractors.blocks import check_box

# The sizes of a control's properties, by their bit in its mask. Those of 0 are stored later, or not at all.
LABEL_SIZES = (4, 4, 4, 4, 4, 0, 1, 4, 2, 2, 2, 2, 2)
BOX_SIZES = (4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4)
LABEL_CAPTION, BOX_EXTENT, PASSWORD_SIGN, BOX_VALUE, BOX_CAPTION = 3, 8, 9, 22, 23
# The first part of each one's class id.
LABEL, TEXT_BOXES, SWITCHES = "978C9E23", ("8BD21D10", "8BD21D20", "8BD21D30"), ("8BD21D40", "8BD21D50", "8BD21D60")
IS_NARROW = 1 << 31


def captioned(is_ticked: object, caption: str) -> str:
    return f"{check_box(bool(is_ticked))} {caption}".strip()


def control_text(class_id: str, contents: bytes) -> str:
    """Nothing, for a control of another kind."""
    if _kind(class_id) == LABEL:
        found, at = _properties(contents, 4, LABEL_SIZES)
        return _string(contents, at, found.get(LABEL_CAPTION, 0))[0]
    found, at = _properties(contents, 8, BOX_SIZES)
    value, at = _string(contents, at + 8 * (BOX_EXTENT in found), found.get(BOX_VALUE, 0))
    caption = _string(contents, at, found.get(BOX_CAPTION, 0))[0]
    return shown_by_control(class_id, value, caption, bool(found.get(PASSWORD_SIGN)))


def shown_by_control(class_id: str, value: str, caption: str, is_password: bool) -> str:
    if (kind := _kind(class_id)) in SWITCHES:
        return captioned(value == "1", caption)
    return caption if kind == LABEL else value if kind in TEXT_BOXES and not is_password else ""


def streamed_control_text(stream: bytes) -> str:
    """For one that is stored after its class id."""
    return control_text(stream[:4][::-1].hex(), stream[16:])


def _kind(class_id: str) -> str:
    return class_id.lstrip("{")[:8].upper()


def _properties(contents: bytes, mask_size: int, sizes: tuple[int, ...]) -> tuple[dict[int, int], int]:
    """By their bit, and where they end. Each starts at a multiple of its size."""
    found, at = {}, 4 + mask_size
    mask = int.from_bytes(contents[4:at], "little")
    for bit, size in enumerate(sizes):
        if mask >> bit & 1:
            at += -at % (size or 1) + size
            found[bit] = int.from_bytes(contents[at - size : at], "little")
    return found, at + -at % 4


def _string(contents: bytes, at: int, count: int) -> tuple[str, int]:
    size = count & ~IS_NARROW
    return contents[at : at + size].decode(
        "latin-1" if count & IS_NARROW else "utf-16-le", "replace"
    ), at + size + -size % 4
