"""Errors that the command line reports without a traceback."""


class BeltError(Exception):
    """The base of the errors below."""


class ConfigError(BeltError):
    """Something that the user wrote is wrong."""


class StoreError(BeltError):
    """The artifact store refuses the request."""
