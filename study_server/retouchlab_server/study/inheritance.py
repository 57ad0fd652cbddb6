"""What a main study takes from its pilot, or a follow-up from the study before it."""

import mimetypes
from dataclasses import dataclass

from sqlalchemy import select, union

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_server.allocation.items import across_range
from retouchlab_server.settings.file import override_settings, translate_settings
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Barred, Pair, Participation
from retouchlab_server.study.opening import Study
from retouchlab_server.study.photos import ImageStore, NewPair, check_images

DEFAULT_ANCHORS = 10
# These name the earlier study's listing, where the new study's participants could not submit or be credited.
OF_ONE_LISTING = {
    "link": ("completion_code", "completion_url", "no_consent_url", "wrong_device_url"),
    "sona": ("experiment_id",),
}


@dataclass(frozen=True)
class Inheritance:
    """The earlier study's legacy."""

    study: Study

    def settings(self) -> Settings:
        """Its settings, less its database and listing, and with a session that it shortened at full length again."""
        overrides: dict[str, object] = {"database_url": "", "calibration_items": []} | self._listing_blanks()
        protocol = self.study.settings.protocol
        requested = protocol.model_validate(self.study.record().requested_protocol)
        shortened = requested.fitted_to(protocol.distinct_pairs)
        shape = ("trials", "repeated_pairs", "showings")
        if all(getattr(shortened, key) == getattr(protocol, key) for key in shape):
            overrides |= {key: getattr(requested, key) for key in shape}
        return override_settings(translate_settings(self.study.settings, self.study.folder, back=True), overrides)

    def participants(self) -> list[str]:
        """Keyed hashes of everyone who took part in it, or whom it kept out."""
        if self.study.record().ids_destroyed_at:
            raise InputError(
                f"The participants of {self.study.folder} cannot be kept out, because their ids were destroyed. "
                "Use your platform's own list of earlier participants."
            )
        with self.study.database.read() as db:
            keys = db.scalars(union(select(Participation.person_key), select(Barred.person_key)))
            return [key for key in keys if key]

    def hand_down_pairs(self, store: ImageStore, settings: Settings, n_anchors: int) -> tuple[Settings, list[str]]:
        """Add its anchors and calibration pairs to the new study's, and return settings that name the calibration."""
        with self.study.database.read() as db:
            check_images(db, self.study.folder)
            pairs = db.scalars(select(Pair).where(Pair.retired_at.is_(None)).order_by(Pair.id)).all()
        protocol, earlier = settings.protocol, self.study.settings.protocol
        by_name = {pair.item.casefold(): pair for pair in pairs}
        with_answers = {
            key: [by_name[name.casefold()] for name in getattr(earlier, key) if name.casefold() in by_name]
            for key in ("practice_items", "gold_items")
            if getattr(earlier, key) and getattr(earlier, key) == getattr(protocol, key)
        }
        known = {pair for named in with_answers.values() for pair in named}
        rated = [pair for pair in pairs if pair.rated and pair not in known]
        anchors = across_range(rated, n_anchors) if store.pairs else rated
        has_own = protocol.calibration_items or protocol.calibration_pairs != earlier.calibration_pairs
        # Naming a calibration that the design varies by observer would keep its originals from being rated.
        is_shared = earlier.calibration_items or settings.design.shares_calibration
        calibration = [pair for pair in pairs if pair.calibrates and is_shared and not has_own]
        own = {(pair.before, pair.after): pair for pair in store.pairs}
        legacy = {pair.id: pair for pair in (*anchors, *calibration, *(pair for pair in pairs if pair in known))}
        taken = {pair.item.casefold() for pair in store.pairs}
        heirs = {
            key: own.get((pair.before, pair.after)) or self._copy(pair, store, taken) for key, pair in legacy.items()
        }
        for pair in anchors:
            heir = heirs[pair.id]
            heir.rated = heir.anchor = True
            heir.person = heir.person or pair.person
            heir.columns = pair.columns | heir.columns
        for key, named in (with_answers | ({"calibration_items": calibration} if calibration else {})).items():
            settings = override_settings(settings, {key: [heirs[pair.id].item for pair in named]})
        inherited = f"{counted(len(calibration), 'calibration pair')}, and {counted(len(anchors), 'anchor pair')}"
        notes = [f"From {self.study.folder.name} it inherits settings, texts, {inherited} to rate again."]
        if blanks := self._listing_blanks():
            notes.append(f"Not inherited, as each listing has its own: {listed(blanks)}.")
        return settings, notes

    def _listing_blanks(self) -> dict[str, object]:
        """The default for each setting that ties the earlier study to its listing."""
        theirs, defaults = self.study.settings.recruiting.model_dump(), Settings().recruiting.model_dump()
        return {
            f"recruiting.{table}.{key}": defaults[table][key]
            for table, keys in OF_ONE_LISTING.items()
            for key in keys
            if theirs[table][key]
        }

    def _copy(self, pair: Pair, store: ImageStore, taken_names: set[str]) -> Pair:
        folder = self.study.folder
        heir = store.add(
            NewPair(
                item=f"{folder.name}-{pair.item}" if pair.item.casefold() in taken_names else pair.item,
                before=folder / pair.before if pair.before else None,
                after=folder / pair.after,
                before_stimulus=(folder / pair.before_stimulus).read_bytes() if pair.before_stimulus else None,
                after_stimulus=(folder / pair.after_stimulus).read_bytes(),
                media_type=str(mimetypes.guess_type(pair.after_stimulus)[0]),
                width=pair.width,
                height=pair.height,
                change=pair.change,
                group=pair.group,
                mask=folder / pair.mask if pair.mask else None,
                person=pair.person,
                subject_notes=pair.subject_notes,
                columns=pair.columns,
            )
        )
        heir.rated = False
        return heir
