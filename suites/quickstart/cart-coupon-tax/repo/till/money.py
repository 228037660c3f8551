def share(cents, numerator, denominator):
    """Return cents * numerator / denominator, with halves rounded up."""
    return (2 * cents * numerator + denominator) // (2 * denominator)


def show(cents):
    return f"{cents // 100}.{cents % 100:02d}"
