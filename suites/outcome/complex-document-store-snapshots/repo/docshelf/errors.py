class Conflict(Exception):
    pass


class Duplicate(Exception):
    pass


class Closed(Exception):
    pass
