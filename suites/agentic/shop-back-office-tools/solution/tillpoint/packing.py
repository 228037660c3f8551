"""Splits an order into parcels."""

from .errors import InvalidInput
from .shipping import parcel_price


def _weight(catalog, parcel):
    return sum(catalog.get(sku).wt * quantity for sku, quantity in parcel.items())


def pack(catalog, items, max_grams):
    parcels = []
    for sku in sorted(items, key=lambda sku: (-catalog.get(sku).wt, sku)):
        room = max_grams - catalog.get(sku).wt
        if room < 0:
            raise InvalidInput(f"{sku} is too heavy")
        for _ in range(items[sku]):
            parcel = next((p for p in parcels if _weight(catalog, p) <= room), None)
            if parcel is None:
                parcels.append(parcel := {})
            parcel[sku] = parcel.get(sku, 0) + 1
    return parcels


def cost(catalog, parcels):
    return sum(parcel_price(_weight(catalog, parcel)) for parcel in parcels)
