"""Scheduled backups are checked and thinned out."""

import time
from datetime import UTC, datetime, timedelta

from retouchlab_server.storage.copies import TIME_FORMAT
from retouchlab_server.study.backups import last_backup


def test_only_scheduled_backups_are_thinned_out_and_only_after_a_good_one(sqlite_study, run):
    folder, now = sqlite_study.folder, datetime.now(UTC)
    assert last_backup(folder).path is None
    (folder / "backups").mkdir()
    hourly = [folder / f"backups/{now - timedelta(hours=age):{TIME_FORMAT}}-scheduled.sqlite" for age in range(1, 1700)]
    others = [folder / "backups/2020-01-01T00-00-00.000000-backup.sqlite", folder / "backups/mine.sqlite"]
    for path in hourly + others:
        path.touch()
    sqlite_study.database.close()

    (folder / "study.sqlite").rename(folder / "away")
    assert run("backup", folder, "--scheduled").exit_code == 2
    assert "missing" in last_backup(folder).failure and all(path.exists() for path in hourly)

    (folder / "away").rename(folder / "study.sqlite")
    made = run("backup", folder, "--scheduled", "--json").json["backup"]
    last = last_backup(folder)
    assert (str(last.path), last.failure, last.is_scheduled) == (made, "", True)
    assert now.timestamp() <= last.made_at <= time.time()
    ages = [age for age, path in enumerate(hourly, start=1) if path.exists()]
    assert ages[:23] == list(range(1, 24)) and len(ages) < 24 + 7 + 8
    assert 6 * 168 < ages[-1] <= 7 * 168 + 1
    assert all(path.exists() for path in others)
