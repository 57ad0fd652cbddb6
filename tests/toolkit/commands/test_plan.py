def test_a_plan_by_hand(run):
    options = "--variances 1 0.25 0.75 --reliability 0.9 --items 100 --per-observer 50 --minutes 20 --hourly-pay 15"
    result = run("plan", *options.split(), "--fee", 0.2, "--excluded-share", 0.1, "--json").json
    assert [result[key] for key in ("ratings_per_item", "observers", "cost")] == [9, 20, 120]
    text = run("plan", *options.split(), "--excluded-share", 0.1).stdout
    assert "20 observers" in text
    assert "--set ratings_per_pair=10 --set trials=60" in text
