"""A backup that release 0.1.0 made can be restored."""

from pathlib import Path

import pytest

from retouchlab_server.study import Study


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_released_backup_is_migrated_and_its_payments_stand(released, run, is_damaged):
    folder = released / "study"
    [backup] = folder.glob("backups/*.sqlite")
    if is_damaged:
        (folder / "study.sqlite").write_bytes(b"rubbish" * 1000)
    restored = run("restore", folder, "--yes", "--json").json
    assert (restored["backup"], bool(restored["damage"])) == (str(backup), is_damaged)
    assert Path(restored["kept"]).read_bytes().startswith(b"rubbish" if is_damaged else b"SQLite")
    with Study.open(folder) as study:
        assert len(study.ratings()) > 0
    entries = run("recruit", "ledger", folder, "--json").json["entries"]
    noted = {path.name for path in released.glob("state/payments/*/[0-9a-f]*")}
    assert noted and noted <= {entry["key"] for entry in entries}
