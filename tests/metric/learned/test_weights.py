from retouchlab_metric.learned import weights


def test_without_the_extra_the_message_says_how_to_install_it(run, pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    refusal = run("measure", tmp_path / "pairs.csv", "--regions", "whole", "--features", "learned")
    assert refusal.exit_code == 2 and "[learned]" in refusal.stderr
