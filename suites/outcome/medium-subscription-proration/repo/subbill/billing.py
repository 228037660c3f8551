from .periods import period


class Subscription:
    def __init__(self, signup, price):
        self.signup = signup
        self.changes = [(signup, price)]

    def change_plan(self, day, price):
        self.changes.append((day, price))

    def price_on(self, day):
        return [price for since, price in self.changes if since <= day][-1]

    def invoice(self, n):
        """Return the lines of period n's invoice as a list of (kind, cents)."""
        start, _ = period(self.signup, n)
        return [("plan", self.price_on(start))]
