"""The dashboard's account of who is paid, owed and waiting."""

from sqlalchemy import delete

from retouchlab_server.recruiting.tables import LedgerEntry
from tests.server.web.running import dashboard_text


def test_people_go_from_owed_to_paid_and_a_bonus_waits_for_the_platform(prolific_lab):
    lab = prolific_lab().publish()
    first, *_ = people = lab.record_finishers(3)
    assert "Owed 3 participants GBP 9.00 Waiting to arrive 0" in dashboard_text(lab.client, lab.study)
    lab.do("approve", "--participant", first)
    lab.do("bonus", "--participant", first, "--amount", "0.50", "--reason", "Thanks")
    shown = dashboard_text(lab.client, lab.study, "pay")
    assert "Owed 2 participants GBP 6.00 Waiting to arrive 1 participant GBP 0.50 Paid 1 participant GBP 3.00" in shown
    assert not any(person in shown for person in people)

    with lab.study.database.write() as db:  # As a restored backup would have it.
        db.execute(delete(LedgerEntry))
    assert "Owed 2 participants" in dashboard_text(lab.client, lab.study)


def test_volunteers_have_no_pay_to_show(sqlite_study, start):
    assert "Owed" not in dashboard_text(start(sqlite_study), sqlite_study)
