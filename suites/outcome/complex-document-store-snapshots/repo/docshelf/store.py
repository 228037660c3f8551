from .transaction import Transaction


class Store:
    def __init__(self, unique=()):
        self.unique = tuple(unique)
        self.table = {}

    def begin(self):
        return Transaction(self)
