"""The rounds of a watching sync, and what a sync spends by itself."""

from sqlalchemy.exc import OperationalError

from retouchlab_server.storage.database import Database
from retouchlab_server.study.administration import set_state


def test_watching_follows_a_pause_that_did_not_reach_the_platform(prolific_lab):
    lab = prolific_lab().publish()
    set_state(lab.study, "paused")
    lab.watch()[0].round()
    assert lab.platform.study["status"] == "PAUSED"


def test_an_outage_pauses_the_platform_and_its_victims_can_be_paid(prolific_lab):
    lab = prolific_lab().publish()
    [stranded] = lab.take_part(trials=3, submit=False)
    watcher, told = lab.watch()
    lab.go_down()
    watcher.round()
    assert lab.platform.study["status"] == "ACTIVE"  # One miss may be a restart.
    watcher.round()
    lab.serve()
    watcher.round()
    assert (lab.platform.study["status"], lab.study.state()) == ("PAUSED", "paused")
    assert any("stopped answering" in line for line in told)
    stranded["status"] = "RETURNED"
    lab.do("compensate")
    assert stranded["bonus_payments"] == [240]


def test_the_platform_is_paused_even_if_the_database_is_down(mturk_lab, monkeypatch):
    def lost(*arguments, **options):
        raise OperationalError("", {}, Exception())

    lab = mturk_lab().publish(12)
    watcher, _ = lab.watch()
    with monkeypatch.context() as patch:
        patch.setattr(Database, "read", lost)
        patch.setattr(Database, "write", lost)
        assert [watcher.round(), watcher.round()] == [None, None]
    assert [listing.state for listing in watcher.round().listings] == ["paused", "paused"]
    assert lab.study.state() == "paused"


def test_a_spike_of_dropouts_pauses_once(prolific_lab):
    lab = prolific_lab().publish()
    watcher, told = lab.watch()
    lab.take_part(2), lab.take_part(2, trials=1, submit=False)
    for _ in range(4):
        lab.platform.accept()["status"] = "RETURNED"
    watcher.round()
    assert lab.platform.study["status"] == "ACTIVE"
    lab.platform.accept()["status"] = "RETURNED"
    watcher.round()
    assert lab.platform.study["status"] == "PAUSED" and "5 of the latest 9" in told[0]
    lab.recruit("resume")
    watcher.round()
    assert lab.platform.study["status"] == "ACTIVE"


def test_the_study_runs_itself_within_its_budget(any_lab):
    lab = any_lab(ratings_per_pair=20, first_wave=3, budget="36.00").publish(3)
    affordable = {"participant": 9, "WorkerId": 10}[lab.person_field]
    watcher, told = lab.watch(approve=True, top_up=True)
    lab.take_part(2)
    watcher.round()
    assert lab.places() == 3
    lab.take_part()
    watcher.round()
    lab.take_part(affordable - 3)
    report = watcher.round()
    assert lab.places() == len(lab.platform.received()) == affordable
    assert (report.unpaid, report.committed) == ([], 3600) and "budget is spent" in told[-1]


def test_nothing_is_bought_after_a_stop_on_the_site(prolific_lab):
    lab = prolific_lab(first_wave=1, budget="100").publish(2)
    lab.take_part()
    lab.platform.study["status"] = "COMPLETED"
    lab.do("sync", "--top-up")
    assert lab.places() == 2


def test_automatic_spending_needs_a_budget_and_consent(prolific_lab):
    lab = prolific_lab().publish()
    assert "recruiting.budget" in lab.recruit("sync", "--top-up", "--yes").stderr
    lab.edit(budget="50")
    refusal = lab.recruit("sync", "--watch", "--top-up", "--approve").stderr
    assert "GBP 4.00 each" in refusal and "GBP 50.00" in refusal and "--yes" in refusal


def test_the_watching_command_keeps_going_through_a_platform_fault(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    [record] = lab.take_part()
    lab.platform.fail("list_studies", 400, skip=1)

    def sleep(seconds):
        if record["status"] == "APPROVED":
            raise KeyboardInterrupt

    monkeypatch.setattr("retouchlab.commands.recruit.sync.time.sleep", sleep)
    outcome = lab.recruit("sync", "--watch", "--approve", "--yes")
    assert outcome.exit_code == 130 and "answered 400" in outcome.stderr and "1 approved" in outcome.stdout


def test_a_place_still_on_offer_goes_to_replace_an_excluded_observer(prolific_lab):
    lab = prolific_lab(ratings_per_pair=2, budget="100").publish(2)
    lab.take_part(submit=False)[0]["status"] = "TIMED-OUT"  # They finished, and Prolific offers their place again.
    lab.take_part(careless=True)
    lab.watch(top_up=True)[0].round()
    lab.take_part()
    assert (lab.places(), lab.sync()["needed"]) == (2, 0)


def test_watching_lets_nobody_be_sent_to_a_full_study(prolific_lab):
    lab = prolific_lab(ratings_per_pair=1).publish(1)
    lab.take_part(submit=False)[0]["status"] = "TIMED-OUT"
    watcher, told = lab.watch()
    watcher.round()
    assert lab.platform.study["status"] == "PAUSED" and "every place" in told[0]


def test_watching_buys_by_the_quota_in_the_file(prolific_lab):
    lab = prolific_lab(ratings_per_pair=30, first_wave=4, budget="500").publish(4)
    watcher, told = lab.watch(top_up=True)
    lab.edit(ratings_per_pair=8)
    lab.take_part(4)
    watcher.round()
    assert lab.places() == 4 and "Restart the server" in told[-1]
    lab.serve()
    watcher.round()
    assert lab.places() == 8


def test_watching_keeps_to_a_lowered_budget(prolific_lab):
    lab = prolific_lab(first_wave=1, budget="500").publish(1)
    watcher, _ = lab.watch(top_up=True)
    lab.edit(budget="12")
    lab.take_part()
    watcher.round()
    assert lab.places() == 3


def test_watching_spends_nothing_while_the_settings_cannot_be_read(prolific_lab):
    lab = prolific_lab(first_wave=1, budget="500").publish(1)
    watcher, told = lab.watch(approve=True, top_up=True)
    lab.take_part()
    (lab.folder / "study.toml").write_text("[recruiting")
    watcher.round()
    assert (lab.places(), lab.platform.received()) == (1, {}) and "study.toml" in told[0]
