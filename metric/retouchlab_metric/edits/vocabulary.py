"""The kinds of edit: their names, their words, and how much of each is plain to see."""

from typing import NamedTuple


class Kind(NamedTuple):
    """One kind of edit.

    Attributes:
        less: The words for a negative amount, with a place for its size. `more` is for a positive one.
        plain: The amount, in percent, that we take to be plain to see. It is a judgement, not a finding.
        least: The floor in the best of photos.
    """

    less: str
    more: str
    plain: float
    least: float

    def text(self, amount: float) -> str:
        """An edit of this kind, in words."""
        size = f"{abs(amount):.0f}%" if abs(amount) >= 2 else f"{abs(amount):.1f}%"
        return (self.more if amount > 0 else self.less).format(size)


def _kind(part: str, words: tuple[str, str], plain: float, least: float) -> Kind:
    return Kind(f"{part} {{}} {words[0]}", f"{part} {{}} {words[1]}", plain, least)


_WIDTH, _LENGTH, _THICKNESS = ("narrower", "wider"), ("shorter", "longer"), ("thinner", "thicker")
_LIGHTNESS = "darker", "lighter"

FACE_KINDS = {
    "eye_width": _kind("eyes", _WIDTH, 8, 1.5),
    "eye_height": _kind("eyes", ("less open", "more open"), 10, 2),
    "eye_distance": _kind("eyes", ("closer together", "further apart"), 4, 1),
    "brow_height": _kind("brows", ("lower", "higher"), 10, 2),
    "nose_width": _kind("nose", _WIDTH, 8, 1.5),
    "nose_bridge_width": _kind("bridge of the nose", _WIDTH, 12, 2),
    "nose_length": _kind("nose", _LENGTH, 6, 1.2),
    "mouth_width": _kind("mouth", _WIDTH, 8, 1.5),
    "lip_thickness": _kind("lips", ("thinner", "fuller"), 12, 2),
    "eye_mouth_distance": _kind("mouth", ("closer to the eyes", "further from the eyes"), 5, 1),
    "jaw_width": _kind("jaw", _WIDTH, 4, 1),
    "face_width": _kind("face", _WIDTH, 4, 1),
    "chin_length": _kind("chin", _LENGTH, 10, 2),
    "head_size": _kind("head", ("smaller", "larger"), 4, 1),
    "skin_texture": Kind("skin smoothed ({} less fine contrast)", "skin sharpened ({} more fine contrast)", 30, 12),
    "skin_lightness": _kind("skin", _LIGHTNESS, 7, 3),
    "lip_lightness": _kind("lips", _LIGHTNESS, 15, 5),
    "lip_colour": _kind("lips", ("less colourful", "more colourful"), 30, 10),
    "teeth_lightness": _kind("teeth", _LIGHTNESS, 12, 4),
    "teeth_colour": _kind("teeth", ("less yellow", "more yellow"), 50, 20),
}
BODY_KINDS = {
    "neck_length": _kind("neck", _LENGTH, 12, 2.5),
    "shoulder_width": _kind("shoulders", _WIDTH, 5, 1),
    "arm_width": _kind("arms", _THICKNESS, 10, 2.5),
    "bust_width": _kind("bust", _WIDTH, 6, 1.5),
    "waist_width": _kind("waist", _WIDTH, 5, 1.5),
    "hip_width": _kind("hips", _WIDTH, 6, 1.5),
    "leg_width": _kind("legs", _THICKNESS, 8, 2),
    "torso_length": _kind("torso", _LENGTH, 6, 1.5),
    "leg_length": _kind("legs", _LENGTH, 5, 1),
    "figure_width": _kind("whole figure", _WIDTH, 4, 0.8),
    "figure_height": _kind("figure", ("shorter", "taller"), 4, 0.8),
}
KINDS = FACE_KINDS | BODY_KINDS
EDIT_NAMES = tuple(KINDS)
