import pytest

from tests.server.helpers import Participant, let_time_pass


@pytest.mark.parametrize(("named", "freed"), [(["ann"], 0), (["bob"], 0), (["ann", "bob"], 1)])
def test_reopening_counts_only_places_that_became_free(new_study, start, run, named, freed):
    study = new_study(6, ratings_per_pair=1)
    client = start(study)
    ann = Participant(client, "ann").begin()
    let_time_pass(study, ann, 60)
    Participant(client, "bob").complete()
    ann.complete()
    result = run("reopen", study.folder, *named, "--json").json
    assert (len(result["reopened"]), result["places_remaining"]) == (freed, freed)


def test_screening_cannot_apply_to_named_observers(sqlite_study, start, run):
    Participant(start(sqlite_study), "ann").complete()
    assert "--screen cannot apply" in run("reopen", sqlite_study.folder, "ann", "--screen", "strict").stderr
