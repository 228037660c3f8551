"""Value added tax by destination."""

from .errors import InvalidInput
from .money import percent_of

RATES = {
    "DE": {"standard": 1900, "reduced": 700},
    "FR": {"standard": 2000, "reduced": 550},
    "NL": {"standard": 2100, "reduced": 900},
}


def rate_for(country, tax_class):
    try:
        return RATES[country][tax_class]
    except KeyError:
        raise InvalidInput(f"no {tax_class} tax rate for {country}") from None


def tax_for(net, country, tax_class):
    return percent_of(net, rate_for(country, tax_class))
