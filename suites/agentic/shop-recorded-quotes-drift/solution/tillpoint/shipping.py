"""Parcel prices."""

HOME = "DE"
FREE_FROM = 5000
BRACKETS = [(500, 390), (2000, 590), (10000, 990)]
EXTRA_GRAMS, EXTRA_PRICE = 5000, 400


def parcel_price(grams):
    for limit, price in BRACKETS:
        if grams <= limit:
            return price
    limit, price = BRACKETS[-1]
    return price + -(-(grams - limit) // EXTRA_GRAMS) * EXTRA_PRICE


def shipping_cost(country, grams, goods):
    if country != HOME:
        return 2 * parcel_price(grams)
    return 0 if goods >= FREE_FROM else parcel_price(grams)
