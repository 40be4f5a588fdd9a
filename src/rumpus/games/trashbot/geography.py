"""Places on the Earth, and the flat map of them that is centred on the junkyard.

The map is an azimuthal equidistant projection, worked in vectors, so the poles and the date line are nothing special.
"""

from math import atan2, cos, degrees, hypot, radians, sin
from typing import Annotated

from rumpus import Meta, Struct

EARTH_RADIUS = 6_371_008.8
_FLAT = 2000
"""Within this many metres of its centre, distances on the map are great-circle distances to a tenth of a millimetre."""

_Vector = tuple[float, float, float]


class Location(Struct, frozen=True):
    lat: Annotated[float, Meta(ge=-90, le=90)]
    lng: Annotated[float, Meta(ge=-180, le=180)]


class Spot(Struct, frozen=True):
    """Metres east and north of the centre."""

    x: float = 0.0
    y: float = 0.0


NULL_ISLAND = Location(0.0, 0.0)


def to_spot(center: Location, location: Location) -> Spot:
    point = _axes(location)[2]
    east, north, up = (sum(a * b for a, b in zip(axis, point, strict=True)) for axis in _axes(center))
    metres, bearing = EARTH_RADIUS * atan2(hypot(east, north), up), atan2(east, north)
    return Spot(metres * sin(bearing), metres * cos(bearing))


def to_location(center: Location, spot: Spot) -> Location:
    angle, bearing = hypot(spot.x, spot.y) / EARTH_RADIUS, atan2(spot.x, spot.y)
    east, north, up = sin(angle) * sin(bearing), sin(angle) * cos(bearing), cos(angle)
    x, y, z = (east * e + north * n + up * u for e, n, u in zip(*_axes(center), strict=True))
    return Location(degrees(atan2(z, hypot(x, y))), degrees(atan2(y, x)))


def distance(a: Spot, b: Spot) -> float:
    """The great-circle distance in metres."""
    if hypot(a.x, a.y, b.x, b.y) < _FLAT:
        return hypot(a.x - b.x, a.y - b.y)
    seen_from_a = to_spot(to_location(NULL_ISLAND, a), to_location(NULL_ISLAND, b))
    return hypot(seen_from_a.x, seen_from_a.y)


def _axes(location: Location) -> tuple[_Vector, _Vector, _Vector]:
    """East, north and up."""
    lat, lng = radians(location.lat), radians(location.lng)
    return (
        (-sin(lng), cos(lng), 0.0),
        (-sin(lat) * cos(lng), -sin(lat) * sin(lng), cos(lat)),
        (cos(lat) * cos(lng), cos(lat) * sin(lng), sin(lat)),
    )
