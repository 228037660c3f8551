"""Errors that callers are expected to handle."""


class ShopError(Exception):
    """The base of every error below."""


class InvalidInput(ShopError):
    """The request makes no sense."""


class NotFound(ShopError):
    """No such product, coupon or order."""


class OutOfStock(ShopError):
    """Too few units are available."""


class StateError(ShopError):
    """The order's status does not allow this."""


class Declined(ShopError):
    """The card was refused and no money moved."""


class GatewayTimeout(ShopError):
    """The provider did not answer. Money may or may not have moved."""
