"""Split a result list into pages, numbered from 1."""


class Pager:
    """An empty list has one, empty, page.

    A last page of `orphans` items or fewer is joined to the page before it.
    """

    def __init__(self, items, size, orphans=0):
        if not 0 <= orphans < size:
            raise ValueError("orphans must be less than the page size")
        self.items, self.size, self.orphans = items, size, orphans

    @property
    def pages(self):
        return len(self.items) // self.size

    def page(self, number):
        if not 1 <= number <= self.pages:
            raise IndexError(number)
        start = (number - 1) * self.size
        if number == self.pages:
            return self.items[start : start + self.size + self.orphans]
        return self.items[start : start + self.size]
