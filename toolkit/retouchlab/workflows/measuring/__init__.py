"""Measuring one pair of photos, or many."""

from typing import overload

from retouchlab.reports.figures import check_figures
from retouchlab.workflows.measuring.many_pairs import PairsResult, measure_many
from retouchlab.workflows.measuring.one_pair import PairResult, measure_one
from retouchlab.workflows.result import PathName
from retouchlab.workflows.sources.pairs import Source, open_source, pairs_of
from retouchlab.workflows.sources.photos import Photo
from retouchlab.workflows.sources.regions import checked_regions
from retouchlab_inputs.options import refuse_options


@overload
def measure(
    source: Photo,
    after: Photo,
    *,
    out: PathName | None = None,
    figures: str | None = None,
    regions: PathName = "auto",
    person: int | None = None,
    same_photo: bool = False,
    features: str = "paper",
    flow: PathName | None = None,
    progress: bool = False,
) -> PairResult: ...


@overload
def measure(
    source: Source,
    *,
    out: PathName | None = None,
    regions: PathName = "auto",
    person: int | None = None,
    same_photo: bool = False,
    features: str = "paper",
    pictures: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    cache: bool | None = None,
    sheet: str | None = None,
    progress: bool = False,
) -> PairsResult: ...


def measure(
    source: Photo | Source,
    after: Photo | None = None,
    *,
    out: PathName | None = None,
    figures: str | None = None,
    regions: PathName = "auto",
    person: int | None = None,
    same_photo: bool = False,
    features: str = "paper",
    flow: PathName | None = None,
    pictures: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    cache: bool | None = None,
    sheet: str | None = None,
    progress: bool = False,
) -> PairResult | PairsResult:
    """Say what was done to a photo, and measure how it was reshaped, smoothed and sharpened.

    Args:
        source: The original photo, as a path or an RGB array. Or many pairs: a folder, a study, or a table or data
            frame with `before` and `after` columns.
        after: The retouched photo.
        out: A folder for the results: one pair's pictures and editable regions, or many pairs' table and gallery.
        figures: One pair: "svg" or "pdf", to save its picture in that form too, with its numbers as CSV.
        regions: "auto" to find the person, "whole" for other stimuli, or the path of a mask.
        person: Whom to measure, counting from 1 at the left. By default, whoever was retouched.
        same_photo: Vouch that each pair shows one photo, so that it is measured however little of it matches.
        features: "paper" for the eight statistics, "extended" for more, or "learned" for a pretrained network's
            distances too.
        flow: One pair: a .flo file for the displacement of every pixel.
        pictures: Many pairs: also put each pair's picture and mask in `out`.
        workers: Many pairs: the processes to use. By default, one for each core.
        cluster: Many pairs: the address of a Dask scheduler, to measure there.
        cache: Many pairs: whether to reuse earlier results and keep these. By default, yes.
        sheet: The sheet to read, if the table is a workbook.
        progress: Whether to show a progress bar.
    """
    regions = checked_regions(regions, person)
    if after is not None:
        for_many = {"pictures": pictures, "workers": workers, "cluster": cluster, "sheet": sheet}
        refuse_options("there is only one pair", **for_many, cache=cache, no_cache=cache is False)
        check_figures(figures, out)
        return measure_one(
            source,
            after,
            regions,
            person,
            features,
            same_photo=same_photo,
            out=out,
            figures=figures,
            flow=flow,
            progress=progress,
        )
    refuse_options("a flow is saved only for one pair", flow=flow)
    refuse_options("a table of pairs has no figure: measure the one pair that you want to show", figures=figures)
    if out is None:
        refuse_options("there is no --out, the folder to put pictures in", pictures=pictures)
    if cluster:
        refuse_options("the cluster's own workers measure the pairs", workers=workers, pictures=pictures)
    options = {"regions": regions, "person": person, "features": features, "workers": workers, "cluster": cluster}
    pairs = pairs_of(open_source(source, sheet))
    return measure_many(
        pairs, same_photo=same_photo, out=out, pictures=pictures, progress=progress, cache=cache is not False, **options
    )
