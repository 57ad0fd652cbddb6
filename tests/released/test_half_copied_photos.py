"""Release 0.1.0 could record an original as whole that a killed `init --add` had left empty or half-copied."""

import sqlite3
from contextlib import closing

import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_server.study import Study
from retouchlab_server.study.launch import prepare


@pytest.mark.parametrize("kept_bytes", [0, 1000])
def test_it_is_found_and_adding_the_pair_again_restores_it(run, released, kept_bytes):
    folder = released / "study"
    with closing(sqlite3.connect(folder / "study.sqlite")) as db, db:
        item, group, before, after = db.execute("SELECT item, group_name, before, after FROM pairs").fetchone()
        whole = (folder / after).read_bytes()
        (folder / after).write_bytes(whole[:kept_bytes])
        stat = (folder / after).stat()
        db.execute("UPDATE files SET size = ?, modified_ns = ? WHERE path = ?", (stat.st_size, stat.st_mtime_ns, after))
        db.execute("INSERT INTO events (at, action, detail) VALUES (0, 'add pairs', ?)", (item,))
    with Study.open(folder) as study, pytest.raises(InputError, match=rf"init --add.*{item}"):
        prepare(study)

    source = released / f"after{(folder / after).suffix}"
    source.write_bytes(whole)
    (released / "pairs.csv").write_text(f"item,group,before,after\n{item},{group or ''},study/{before},{source.name}\n")
    assert "Restored 1 original" in run("init", folder, "--add", "--pairs", released / "pairs.csv").stdout
    assert (folder / after).read_bytes() == whole
    with Study.open(folder) as study:
        prepare(study)
