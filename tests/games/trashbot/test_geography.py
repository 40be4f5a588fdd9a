import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

from rumpus.games.trashbot.geography import Location, Spot, distance, to_location, to_spot
from tests.games.trashbot.phones import haversine

locations = st.builds(Location, st.floats(-90, 90), st.floats(-180, 180))
spots = st.builds(Spot, st.floats(-1000, 1000), st.floats(-1000, 1000))


@given(locations, spots, spots)
def test_the_map_is_true_near_any_centre(center, a, b):
    on_earth = haversine(asdict(to_location(center, a)), asdict(to_location(center, b)))
    assert distance(a, b) == pytest.approx(on_earth, abs=1e-3)
    assert distance(a, to_spot(center, to_location(center, a))) < 1e-6


@given(locations, locations, locations)
def test_distances_are_great_circles_however_far_from_the_centre(center, a, b):
    expected = haversine(asdict(a), asdict(b))
    assert distance(to_spot(center, a), to_spot(center, b)) == pytest.approx(expected, rel=1e-7, abs=1e-3)


def test_east_and_north_hold_across_the_date_line():
    spot = to_spot(Location(0, 179.9995), Location(0.002, -179.9995))
    assert (spot.x, spot.y) == pytest.approx((111.195, 222.39), abs=0.01)
