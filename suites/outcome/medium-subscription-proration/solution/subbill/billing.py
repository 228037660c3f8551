from datetime import timedelta

from .periods import period


class Subscription:
    def __init__(self, signup, price):
        self.signup = signup
        self.changes = {signup: price}

    def change_plan(self, day, price):
        if day < self.signup:
            raise ValueError("change is dated before sign-up")
        self.changes[day] = price

    def price_on(self, day):
        return self.changes[max(since for since in self.changes if since <= day)]

    def _prorations(self, n):
        start, end = period(self.signup, n)
        days = (end - start).days
        for day in sorted(d for d in self.changes if start < d < end):
            step = self.changes[day] - self.price_on(day - timedelta(days=1))
            cents = (2 * abs(step) * (end - day).days + days) // (2 * days)
            if cents:
                yield "proration", cents if step > 0 else -cents

    def invoice(self, n):
        """Return the lines of period n's invoice as a list of (kind, cents)."""
        credit = 0
        for i in range(n + 1):
            lines = [("plan", self.price_on(period(self.signup, i)[0]))]
            if i:
                lines.extend(self._prorations(i - 1))
            if credit:
                lines.append(("credit_applied", -credit))
            credit = max(0, -sum(cents for _, cents in lines))
            if credit:
                lines.append(("credit_forward", credit))
        return lines
