"""What people call their columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from retouchlab_inputs.tables import name_key


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


OBSERVERS = _set(
    "observer rater annotator judge worker listener viewer user assessor evaluator reviewer coder reader grader "
    "labeler labeller respondent panelist examiner turker username prolific"
)
PEOPLE = _set("participant subject subj pid")
"""Observers in a perceptual study, but in a clinical one the people who are rated."""
ITEMS = _set(
    "item stimulus stimuli stim pair image img photo picture pic face video clip audio sample file filename target "
    "pvs utterance sentence text document doc movie product essay case patient object word"
)
RATINGS = _set("rating score response answer vote value judgment judgement grade label opinion rate stars annotation")
WORDS = {"observer": OBSERVERS, "item": ITEMS, "rating": RATINGS}

TRIALS = ("trial", "trial_index", "trial_number", "trial_no", "presentation_order", "order", "position")
TOGGLES = ("toggles", "n_toggles", "toggle_count")
MILLISECONDS = ("response_ms", "rt_ms", "response_time_ms", "reaction_time_ms", "duration_ms", "time_ms")
SECONDS = ("WorkTimeInSeconds", "response_s", "rt_s", "rt_sec", "response_time_s", "duration_s", "seconds")
TIMES = ("rt", "response_time", "reaction_time")
KNOWN = (*OBSERVERS, *PEOPLE, *ITEMS, *RATINGS, "WorkerId", "HITId")

_ID = _set("id ids name code key no nr number num path url uuid")
_ABOUT = _set(
    "time timestamp date ms sec seconds rt duration order index idx position type count age sex gender group category "
    "condition session state status country language width height size set list block batch source src content "
    "progress finished latitude longitude year education consent attention"
)
_BESIDE_ABOUT = _set("start end recorded in of years minutes location response what is your check")
_TIMING = re.compile(r"rt .+|.+ (rt|click count|(first|last) click|page submit)|.+ \d+ time")  # img1_rt, Q3_Last Click
_SUMMARIES = _set(
    "mos dmos ci mean average avg sd std stdev stddev deviation se sem sos var variance median mode n count total sum "
    "confidence consensus majority gold truth mdn iqr range"
)
_BESIDE_SUMMARY = (
    _set(
        "90 95 99 low high lower upper lo hi dev standard interval of ground overall min max all rounded raters ratings"
    )
    | RATINGS
)
_MEDIA = re.compile(r"\.(jpe?g|png|bmp|gif|tiff?|webp|mp4|mov|mkv|avi|yuv|y4m|wav|mp3|flac|ogg)\b", re.IGNORECASE)


def words(name: str) -> list[str]:
    """``WorkerId``, ``worker_id`` and ``WORKER ID`` all give ``worker`` and ``id``."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def fit(name: str, role: str, vocabulary: frozenset[str]) -> int:
    """How surely a column has a role: 3 for the role's own name, 2 for a synonym, 1 for a phrase with one, or 0."""
    key = name_key(name)
    stems = {key, key.removesuffix("s")} | {key.removesuffix(suffix) for suffix in _ID if role != "rating"}
    if stems & vocabulary:
        return 3 if role in stems else 2
    parts = set(words(name))
    against = _ABOUT | _SUMMARIES | (_ID if role == "rating" else RATINGS)
    return int(bool(parts & vocabulary) and not parts & against and not any(part.isdigit() for part in parts))


def best_fitting(columns: Iterable[str], role: str, vocabulary: frozenset[str]) -> list[str]:
    """The columns that fit a role best; none if none fits."""
    fits = {column: fit(column, role, vocabulary) for column in columns}
    best = max(fits.values(), default=0)
    return [column for column, score in fits.items() if score == best > 0]


def is_id(name: str) -> bool:
    """Whether a column's name says that it labels the rows."""
    named = max(fit(name, "item", ITEMS), fit(name, "observer", OBSERVERS | PEOPLE)) >= 2
    return named or name_key(name) in {"", "index", "row", "unnamed0", *_ID} or words(name)[-1:] == ["id"]


def is_summary(name: str) -> bool:
    """Whether a row or column is worked out from the ratings, such as ``MOS`` or ``95% CI``."""
    parts = set(words(name))
    return bool(parts & _SUMMARIES) and parts <= _SUMMARIES | _BESIDE_SUMMARY


def is_background(name: str) -> bool:
    """Whether a column describes its row, such as ``age``, instead of rating it."""
    parts, key = set(words(name)), name_key(name)
    if key in RATINGS or key == "unnamed0" or words(name)[-1:] == ["id"] or _TIMING.fullmatch(" ".join(words(name))):
        return True
    return bool(parts & (_ABOUT | _ID)) and parts <= _ABOUT | _ID | _BESIDE_ABOUT | OBSERVERS | PEOPLE | ITEMS


def odd_ones_out(labels: Sequence[str]) -> list[str]:
    """The few labels that break a numbered series, as ``level`` does among ``rater1``, ``rater2`` and so on."""
    series = [re.sub(r"\d+", "0", label.casefold()).replace(" ", "") for label in labels]
    sizes = Counter(series)
    if max(sizes.values()) < max(4, 0.75 * len(labels)):
        return []
    return [label for label, own in zip(labels, series, strict=True) if sizes[own] == 1 and not _MEDIA.search(label)]


def kind_of(labels: Iterable[str]) -> str | None:
    """Whether nearly all of some labels name ``items``, ``observers`` or ``people``."""
    kinds = [_kind(label) for label in labels]
    commonest = max(set(kinds), key=kinds.count, default=None)
    return commonest if kinds.count(commonest) > 0.75 * len(kinds) else None


def _kind(label: str) -> str | None:
    parts = words(label)
    if _MEDIA.search(label):
        return "items"
    numbered = {"j": "observers", "q": "items"}.get(parts[0]) if len(parts) == 2 and parts[1].isdigit() else None
    found = [
        kind for kind, known in (("observers", OBSERVERS), ("items", ITEMS), ("people", PEOPLE)) if known & {*parts}
    ]
    return found[0] if len(found) == 1 else numbered
