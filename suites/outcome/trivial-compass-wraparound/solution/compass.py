"""Headings in degrees, clockwise from north. Any real number is a heading."""

POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


def point(heading):
    """The nearest compass point. Exactly between two, the clockwise one."""
    return POINTS[int((heading + 22.5) // 45) % 8]


def turn(current, wanted):
    """The shortest turn, positive to starboard. A dead reversal is to starboard."""
    return 180 - (180 - wanted + current) % 360


def on_course(current, wanted, tolerance=5):
    return abs(turn(current, wanted)) <= tolerance
