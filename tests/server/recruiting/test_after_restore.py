"""A platform pays nobody twice after `retouchlab restore`."""

import shutil

from tests.server.recruiting.labs import REWARD

BONUS = ("bonus", "--amount", "0.30", "--reason", "Thank you")


def test_payments_made_after_the_backup_outlast_the_loss_of_the_database(prolific_lab, run, tmp_path):
    lab = prolific_lab().publish()
    [early] = lab.ids(lab.take_part())
    run("backup", lab.folder)
    [late] = lab.ids(lab.take_part())
    lab.platform.bonuses_are_slow = True
    lab.do("approve"), lab.do(*BONUS)
    lab.folder = shutil.copytree(lab.folder, tmp_path / "lost", ignore=shutil.ignore_patterns("study.sqlite*"))
    assert run("restore", lab.folder).exit_code == 0
    assert lab.do("approve")["paid"] == lab.do(*BONUS)["paid"] == []
    lab.platform.deliver_bonuses()
    assert lab.platform.received() == {early: [REWARD, 30], late: [REWARD, 30]}
