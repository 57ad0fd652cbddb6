from retouchlab_analysis import analyze, plan_study, read_ratings, simulate_ratings


def test_results_print_in_a_line_or_two():
    simulation = simulate_ratings(20, 10, 10)
    ratings = read_ratings(simulation.ratings)
    analysis = analyze(ratings)
    for result in (simulation, ratings, analysis, analysis.screening, plan_study(analysis)):
        assert repr(result).startswith(f"<{type(result).__name__}") and len(repr(result)) < 240
