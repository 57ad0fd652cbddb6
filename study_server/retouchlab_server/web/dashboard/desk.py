"""What the dashboard's pages and actions share."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from flask import Response, g, render_template
from sqlalchemy import select

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.items import EDITION
from retouchlab_server.monitoring.coverage import Coverage, study_coverage
from retouchlab_server.monitoring.status import current_quality
from retouchlab_server.storage.models import Participation, StudyRecord
from retouchlab_server.study import Study
from retouchlab_server.study.items import item_noun
from retouchlab_server.study.launch import with_current_settings
from retouchlab_server.study.summaries import IS_COMPLETED, retired_items

if TYPE_CHECKING:
    from retouchlab_server.monitoring.quality import Quality

T = TypeVar("T")
Screened = tuple["Quality | None", Coverage]


class Desk:
    """The study as a command would find it, and one thread for the heavy work on it.

    However many tabs are open, participants share the process with only that thread, and each job reuses the memory of
    the last.
    """

    def __init__(self, study: Study, *, preview_only: bool) -> None:
        self._served, self._preview_only = study, preview_only
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._screened: tuple[object, Screened] | None = None

    @property
    def study(self) -> Study:
        """With study.toml as it is at this request. A slip in that file must not take the Pause button away."""
        if "study" not in g:
            try:
                g.study = with_current_settings(self._served)
            except InputError as error:
                g.study, g.settings_error = self._served, str(error)
        study: Study = g.study
        return study

    def run(self, job: Callable[..., T], *arguments: Any) -> T:
        """Do a job on the study, after those that were asked for earlier."""
        return self._thread.submit(job, self.study, *arguments).result()

    def screened(self) -> Screened:
        """The verdict on the observers, and the coverage that it leaves. Worked out only when the data have changed."""
        return self.run(self._screen)

    def render(self, template: str, **context: Any) -> str:
        noun = item_noun(self._served.settings)
        return render_template(template, study=self.study, noun=noun, preview_only=self._preview_only, **context)

    def _screen(self, study: Study) -> Screened:
        with study.database.read() as db:
            completed = db.scalars(select(Participation.observer).where(IS_COMPLETED).order_by(Participation.id)).all()
            # An erasure may strike an id from the reason for a retirement.
            items = db.execute(EDITION).one(), retired_items(db)
            data = completed, items, db.scalar(select(StudyRecord.planned_quota)), study.settings.screening
        if self._screened is None or self._screened[0] != data:
            self._screened = None
            quality = current_quality(study)
            self._screened = data, (quality, study_coverage(study, quality))
        return self._screened[1]


def redirect(relative: str) -> Response:
    return Response(status=303, headers={"Location": relative})
