"""Making, rehearsing and following a study.

The methods import their work when called, so that `status` does not wait for the image libraries.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

import retouchlab_server.study
from retouchlab.progress import progress_bar
from retouchlab.workflows.result import PathName
from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.files import check_unused
from retouchlab_inputs.options import refuse_options
from retouchlab_server.monitoring.coverage import study_coverage
from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.monitoring.status import describe_status
from retouchlab_server.settings.file import override_settings, read_settings, with_full_keys
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import SETTINGS_FILE

if TYPE_CHECKING:
    from retouchlab.rehearsal.findings import Checkup
    from retouchlab.workflows.preparation.report import InitReport
    from retouchlab.workflows.sources.pairs import Source


@dataclass(frozen=True, repr=False)
class Study(retouchlab_server.study.Study):
    """A study's folder, from `Study.create` or `Study.open`. Give it to `analyze`, `measure` or `train` as it is.

    Use it in a `with` block to close its database afterwards.
    """

    report: "InitReport | None" = None
    """What `create` has to say: its `notes`, `warnings` and `flags`."""

    @classmethod
    def create(
        cls,
        folder: PathName,
        pairs: "Source | None" = None,
        *,
        design: PathName | None = None,
        simulated: bool = False,
        settings: Mapping[str, Any] | None = None,
        calibration: str | Sequence[str] | None = None,
        inherit_from: PathName | None = None,
        anchors: int | None = None,
        keep_out: bool = False,
        regions: Literal["auto", "whole"] | None = None,
        person: int | None = None,
        same_photo: bool = False,
        max_side: int | None = None,
        sheet: str | None = None,
        progress: bool = False,
    ) -> Self:
        """Make a study from before/after photos or single images, as `retouchlab init` does.

        Args:
            folder: The folder to make.
            pairs: A folder of photos, or a table or data frame with before and after paths, or image paths.
            design: "paper", "tools", "labels", "choice", "acr" or "dcr", or a settings file, to start from.
            simulated: A rehearsal, for simulated observers.
            settings: Settings of study.toml, such as ``{"ratings_per_pair": 20}``.
            calibration: Your own calibration pairs, by name.
            inherit_from: An earlier study, whose settings and calibration are inherited (`--from`). Without `pairs`,
                all of its pairs are too.
            anchors: How many of the earlier study's pairs are rated again beside the new ones. By default, 10.
            keep_out: Refuse the earlier study's participants.
            regions: "whole" if the photos are not of people. By default "auto", or the earlier study's.
            person: Whom to measure, from 1 at the left, in pairs that have no person of their own.
            same_photo: Vouch that each pair shows one photo, so that it is aligned and measured however little matches.
            max_side: The longest side of a stimulus, in pixels. By default 1600, or the earlier study's.
            sheet: The sheet to read, if the table is a workbook.
            progress: Show a bar.
        """
        from retouchlab.workflows.preparation.recipe import Recipe, recipe_of
        from retouchlab.workflows.preparation.report import report_on
        from retouchlab.workflows.preparation.roles import lists_with_roles
        from retouchlab.workflows.preparation.source import NewPhotos, list_items, preparing, shapes_in
        from retouchlab_server.settings.examples import read_design
        from retouchlab_server.study.creation import create_study
        from retouchlab_server.study.inheritance import Inheritance

        if pairs is None and inherit_from is None:
            raise InputError(
                "Name the photos with --pairs: a folder, or a table with before and after columns, or an image column."
            )
        if pairs is None:
            reason = "without --pairs, all of the earlier study's pairs are taken as they are"
            refuse_options(reason, anchors=anchors, regions=regions, person=person, max_side=max_side, sheet=sheet)
            refuse_options(reason, same_photo=same_photo)
        if inherit_from is not None:
            refuse_options("the earlier study gives the design", design=design)
        check_unused(Path(folder))
        settings, preface = with_full_keys(settings or {}), ""
        if design is not None:
            example = read_design(design)
            if calibration is not None:
                example.settings.pop("protocol.calibration_pairs", None)
            settings, preface = example.settings | settings, example.preface
        if inherit_from is None:
            recipe, wanted, shapes = Recipe(), override_settings(Settings(), settings), {}
        else:
            with cls.open(Path(inherit_from)) as earlier:
                recipe, wanted = recipe_of(earlier), override_settings(Inheritance(earlier).settings(), settings)
                shapes = shapes_in(earlier, wanted)
        recipe = recipe.changed(max_side, regions)
        is_whole_study = inherit_from is None and calibration is None
        source: AbstractContextManager[NewPhotos] = nullcontext(NewPhotos())
        if pairs is not None:
            items = list_items(pairs, sheet, wanted, same_photo)
            settings |= lists_with_roles(items.frame, wanted.protocol)
            wanted = override_settings(wanted, settings)
            source = preparing(items, recipe, person, wanted, shapes, progress, is_whole_study=is_whole_study)
        with source as photos:
            made, notes = create_study(
                Path(folder),
                photos.pairs,
                simulated=simulated,
                settings=settings,
                calibration=calibration.split(",") if isinstance(calibration, str) else calibration,
                inherit_from=None if inherit_from is None else Path(inherit_from),
                anchors=anchors,
                keep_out=keep_out,
                preface=preface,
                **recipe._asdict(),
            )
        return cls(made.folder, made.settings, made.keys, made.database, report_on(made, Path(folder), photos, notes))

    def add(
        self,
        pairs: "Source",
        *,
        regions: Literal["auto", "whole"] | None = None,
        person: int | None = None,
        same_photo: bool = False,
        max_side: int | None = None,
        sheet: str | None = None,
        progress: bool = False,
    ) -> "InitReport":
        """Add pairs, running or not. They are prepared as the first were, unless an option of `create` is given."""
        from retouchlab.workflows.preparation.recipe import recipe_of
        from retouchlab.workflows.preparation.report import report_on
        from retouchlab.workflows.preparation.roles import lists_with_roles
        from retouchlab.workflows.preparation.source import list_items, preparing, shapes_in
        from retouchlab_server.study.creation import add_pairs

        study, earlier_items = self._current(), set(self.stimulus_items().values())
        recipe, settings = recipe_of(study).changed(max_side, regions), study.served_settings()
        items = list_items(pairs, sheet, settings, same_photo)
        if lists_with_roles(items.frame, settings.protocol):
            raise InputError(
                "The column role marks new practice or gold items, but --add keeps the study's protocol. Leave those "
                "rows out, or make a new study."
            )
        with preparing(items, recipe, person, settings, shapes_in(study, settings), progress) as photos:
            notes = add_pairs(study, photos.pairs)
        return report_on(study, study.folder, photos, notes, earlier_items)

    def simulate(
        self,
        *,
        observers: int | None = None,
        url: str | None = None,
        careless: float = 0.1,
        dropouts: float = 0.0,
        effect: str | Iterable[str] = (),
        seed: int = 0,
        progress: bool = False,
    ) -> dict[str, int]:
        """Send simulated observers to a simulated study, and count how their sessions ended.

        Args:
            observers: How many come. By default, enough to fill the study.
            url: A server that is already running this study. By default, none is needed.
            careless: The share who answer at random.
            dropouts: The share who leave half way.
            effect: One or more effects to build in, such as "tool=B:+0.5" or "mood:arm=label:-10".
            seed: Seeds the observers' behaviour.
            progress: Show a bar.
        """
        from retouchlab.simulation.sessions import Crowd, Ending, check_simulated, make_truth, send_crowd
        from retouchlab_server.study.launch import prepare

        if not (0 <= careless <= 1 and 0 <= dropouts <= 1):
            raise InputError("--careless and --dropouts are shares, from 0 to 1.")
        if observers is not None and observers < 1:
            raise InputError("--observers must be at least 1.")
        study = self._current()
        check_simulated(study)
        truth = make_truth(study, [effect] if isinstance(effect, str) else effect)
        if not url:
            prepare(study)  # Before the places are counted, since this takes up a changed quota.
        with progress_bar("Simulated observers", progress) as bar:
            crowd = Crowd(observers or study_progress(study).places_remaining, careless, dropouts, seed)
            endings = send_crowd(study, url, crowd, truth, bar)
        return {"simulated": True, **{ending: endings[ending] for ending in get_args(Ending)}}

    def check(self) -> "Checkup":
        """Rehearse the study through its public address, as `retouchlab check` does. Its data stay as they are.

        The result has `ok`, which is false if anything would lose data or participants, and `findings` by name.
        """
        from retouchlab.rehearsal.checklist import check_study

        return check_study(self._current())

    def status(self) -> dict[str, Any]:
        """How far the study has got, as `retouchlab status --json` prints it."""
        return describe_status(self._current()) | {"removed_data_in": [*map(str, self.sweeper.beyond().holding)]}

    def export(self, out: PathName, *, ids: bool = False) -> list[Path]:
        """Write tidy tables with a codebook into a folder. `ids` adds each observer's platform ids."""
        from retouchlab_server.exporting.writing import export_study

        return export_study(self._current(), Path(out), with_ids=ids)

    def archive(self, out: PathName, *, photos: bool = False) -> Path:
        """Write the data for publication, as a folder or a zip file: no secrets, ids, free text or clock times."""
        from retouchlab_server.exporting.writing import archive_study

        archive_study(self._current(), Path(out), with_photos=photos)
        return Path(out)

    def backup(self, out: PathName | None = None) -> Path:
        """Copy the database into the study's backups folder, or the whole study to `out`."""
        from retouchlab_server.study.backups import back_up_database, copy_study

        if out is None:
            return back_up_database(self)
        copy_study(self._current(), Path(out))
        return Path(out)

    def _current(self) -> Self:
        """A notebook keeps a study open while its settings are edited."""
        return replace(self, settings=read_settings(self.folder / SETTINGS_FILE))

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<Study {self.folder}: {self._summary()}>"

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.view import view

        notes, doubts = (self.report.notes, self.report.doubts) if self.report else ([], [])
        return view(f"{self.settings.title}: {self._summary()}", notes, warnings=doubts)

    def _summary(self) -> str:
        now, coverage = study_progress(self), study_coverage(self)
        places = f"{now.places_completed:,} of {counted(now.places_total, 'place')} completed"
        return f"{'simulated, ' * self.simulated}{now.state}, {counted(len(coverage.rows), coverage.unit)}, {places}"
