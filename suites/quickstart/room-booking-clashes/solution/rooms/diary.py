"""Bookings for one day."""

from dataclasses import dataclass
from itertools import count

from .clock import minutes, show


class Clash(Exception):
    """The room is taken."""


@dataclass(frozen=True)
class Booking:
    room: str
    start: int
    end: int

    def overlaps(self, other):
        if self.room != other.room:
            return False
        return self.start < other.end and other.start < self.end


class Diary:
    def __init__(self):
        self._bookings = {}
        self._numbers = count(1)

    def _checked(self, room, start, end):
        wanted = Booking(room, minutes(start), minutes(end))
        if wanted.end <= wanted.start:
            raise ValueError("a booking must end after it starts")
        for number, booking in self._bookings.items():
            if booking.overlaps(wanted):
                raise Clash(f"{room} is held by booking {number}")
        return wanted

    def book(self, room, start, end):
        """Hold the room and return the booking's number."""
        booking = self._checked(room, start, end)
        number = next(self._numbers)
        self._bookings[number] = booking
        return number

    def cancel(self, number):
        del self._bookings[number]

    def move(self, number, start, end):
        old = self._bookings.pop(number)
        try:
            self._bookings[number] = self._checked(old.room, start, end)
        finally:
            self._bookings.setdefault(number, old)

    def is_free(self, room, start, end):
        try:
            self._checked(room, start, end)
        except Clash:
            return False
        return True

    def agenda(self, room):
        spans = sorted((b.start, b.end) for b in self._bookings.values() if b.room == room)
        return [f"{show(start)}-{show(end)}" for start, end in spans]
