"""How the statistics answer harmless edits, real edits, resolution and the sitter."""

import numpy as np
import pandas as pd
from harness import Targets
from measure_parts.photos import IMAGES, PORTRAITS, portrait
from scipy.stats import spearmanr

from retouchlab_metric.regions import Regions, find_regions
from tests.metric import edits
from tests.metric.effects import BODY, FACE, FILTER, SSIM, effect, yardstick


def invariance(targets: Targets) -> None:
    shares, identical = {name: [] for name in edits.HARMLESS}, []
    for name, side in zip(PORTRAITS, (512, 1024, 512, 1024), strict=True):
        before, regions = portrait(name, side)
        identical.append(effect(before, before).abs().max())
        reference = yardstick(before, regions)
        for edit, apply in edits.HARMLESS.items():
            shares[edit].append(effect(before, apply(before)).abs() / reference)
    targets.at_most("identical images, largest departure from no change", max(identical), 0)
    for edit, rows in shares.items():
        worst = pd.DataFrame(rows).max()
        targets.at_most(f"{edit}, worst warp statistic over face narrowing's", worst[FACE + BODY].max(), 0.2)
        targets.at_most(f"{edit}, worst texture statistic over smoothing's", worst[SSIM + FILTER].max(), 0.2)


def resolution(targets: Targets) -> None:
    changes = {"regions found anew": [], "the same regions": []}
    for name in PORTRAITS:
        before, regions = portrait(name, 1280)
        after = _retouch(before, regions)
        halves = edits.resize(before, 0.5), edits.resize(after, 0.5)
        found = find_regions(halves[1])
        half = effect(*halves, regions=found)
        for rows, choice in zip(changes.values(), ("auto", found), strict=True):
            rows.append((effect(before, after, regions=choice) / half - 1).abs())
    for name, rows in changes.items():
        targets.note(f"{name}, largest change for each photo: {[f'{row.max():.1%}' for row in rows]}")
        worst = pd.DataFrame(rows).max()
        targets.at_most(f"640 to 1280 px, {name}, largest change ({worst.idxmax()})", 100 * worst.max(), 10, "%")


def _retouch(image: np.ndarray, regions: Regions) -> np.ndarray:
    return edits.slim_body(edits.narrow_face(edits.smooth_face(image, regions), regions), regions)


def monotonicity(targets: Targets) -> None:
    series = {
        "face narrowing": (edits.narrow_face, (0.01, 0.02, 0.04, 0.07, 0.1), FACE),
        "body slimming": (edits.slim_body, (0.01, 0.02, 0.04, 0.07, 0.1), BODY),
        "smoothing": (edits.smooth_face, (0.003, 0.006, 0.01, 0.02, 0.03), SSIM + FILTER),
        "sharpening": (edits.sharpen_face, (0.25, 0.5, 1, 1.5, 2), SSIM + FILTER),
    }
    for edit, (apply, strengths, own) in series.items():
        tables = []
        for name in (PORTRAITS[0], PORTRAITS[-1]):
            before, regions = portrait(name, 768)
            tables.append(pd.DataFrame([effect(before, apply(before, regions, each)) for each in strengths]))
        least = min(spearmanr(strengths, table[name].abs()).statistic for table in tables for name in own)
        targets.at_least(f"{edit}, least Spearman of {', '.join(own)}", least, 0.95)
        both = pd.concat(tables)
        if own in (FACE, BODY):
            other = BODY if own == FACE else FACE
            targets.at_most(f"{edit}, {other[0]} over {own[0]}", (both[other[0]] / both[own[0]]).max(), 0.2)
        else:
            sign = 1 if edit == "smoothing" else -1
            detail = f"from {both.filter_mean.min():.2f} to {both.filter_mean.max():.2f}"
            targets.check(f"{edit}, sign of D", bool((np.sign(both.filter_mean) == sign).all()), detail)


def fairness(targets: Targets) -> None:
    sitters = pd.read_csv(IMAGES / "portraits_london" / "index.csv")
    rows = []
    for file in sitters.file:
        before, regions = portrait(f"portraits_london/{file}", 640)
        rows.append(effect(before, edits.jpeg(_retouch(before, regions), 90)))
    table = pd.DataFrame(rows)
    ethnicity = sitters.ethnicity.where(sitters.ethnicity.isin(["black", "white"]), "asian or mixed")
    targets.note(f"spread between sitters (SD over mean): {(table.std() / table.mean()).round(2).to_dict()}")
    for groups in (ethnicity, sitters.gender):
        for group, members in table.groupby(groups):
            ratios = members.mean() / table.mean()
            targets.note(f"{group} ({len(members)}), over everyone's mean: {ratios.round(2).to_dict()}")
            targets.at_most(f"{group}, largest departure", 100 * (ratios - 1).abs().max(), 15, "%")
