"""A backup that release 0.1.0 made can be restored."""

import pytest

from retouchlab_server.study import Study


@pytest.mark.parametrize("is_destroyed", [False, True])
def test_a_released_backup_is_migrated_and_its_payments_stand(released, run, is_destroyed):
    folder = released / "study"
    [backup] = folder.glob("backups/*.sqlite")
    if is_destroyed:
        for path in folder.glob("study.sqlite*"):
            path.unlink()
    restored = run("restore", folder, "--yes", "--json").json
    assert (restored["backup"], bool(restored["kept"])) == (str(backup), not is_destroyed)
    with Study.open(folder) as study:
        assert len(study.ratings()) > 0
    entries = run("recruit", "ledger", folder, "--json").json["entries"]
    assert (
        {entry["key"] for entry in entries}
        >= {path.name for path in released.glob("state/payments/*/[0-9a-f]*")}
        != set()
    )
