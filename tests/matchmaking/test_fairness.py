from bench.matchmaking import Population


def test_the_queue_halves_the_gap_in_true_skill_without_doubling_the_wait_however_busy_it_is():
    population = Population(600, team_size=3)
    population.season(games=50, per_second=1)
    for per_second in (0.2, 1, 20):
        ours, first_come = population.compare(per_second)
        assert ours.gap <= first_come.gap / 2
        assert ours.median_wait <= first_come.median_wait * 2
