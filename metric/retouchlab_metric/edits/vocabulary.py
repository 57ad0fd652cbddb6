"""The kinds of edit: their names, their words, and how much of each is plain to see."""

from typing import NamedTuple


class Kind(NamedTuple):
    """The words for less and for more of something, with a place for the amount, and the amount of a plain edit."""

    less: str
    more: str
    plain: float

    def text(self, amount: float) -> str:
        """An edit of this kind, in words."""
        size = f"{abs(amount):.0f}%" if abs(amount) >= 2 else f"{abs(amount):.1f}%"
        return (self.more if amount > 0 else self.less).format(size)


def _kind(part: str, less: str, more: str, plain: float) -> Kind:
    return Kind(f"{part} {{}} {less}", f"{part} {{}} {more}", plain)


def _width(part: str, plain: float) -> Kind:
    return _kind(part, "narrower", "wider", plain)


def _length(part: str, plain: float) -> Kind:
    return _kind(part, "shorter", "longer", plain)


KINDS = {
    "eye_width": _width("eyes", 8),
    "eye_height": _kind("eyes", "less tall", "taller", 10),
    "eye_distance": _kind("eyes", "closer together", "further apart", 4),
    "brow_height": _kind("brows", "lower", "higher", 10),
    "nose_width": _width("nose", 8),
    "nose_bridge_width": _width("bridge of the nose", 12),
    "nose_length": _length("nose", 6),
    "mouth_width": _width("mouth", 8),
    "lip_thickness": _kind("lips", "thinner", "fuller", 12),
    "jaw_width": _width("jaw", 4),
    "face_width": _width("face", 4),
    "chin_length": _length("chin", 10),
    "head_size": _kind("head", "smaller", "larger", 4),
    "neck_length": _length("neck", 12),
    "shoulder_width": _width("shoulders", 5),
    "arm_width": _kind("arms", "thinner", "thicker", 10),
    "bust_width": _width("bust", 6),
    "waist_width": _width("waist", 5),
    "hip_width": _width("hips", 6),
    "leg_width": _kind("legs", "thinner", "thicker", 8),
    "leg_length": _length("legs", 5),
    "figure_height": _kind("figure", "shorter", "taller", 4),
    "skin_texture": Kind("skin smoothed ({} less fine contrast)", "skin sharpened ({} more fine contrast)", 30),
    "skin_lightness": _kind("skin", "darker", "lighter", 7),
    "lip_colour": _kind("lips", "paler in colour", "stronger in colour", 30),
    "teeth_lightness": _kind("teeth", "darker", "lighter", 12),
}
EDIT_NAMES = tuple(KINDS)
