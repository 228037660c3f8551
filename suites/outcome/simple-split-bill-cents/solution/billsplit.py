"""Share costs between accounts, in whole cents."""


def split(total, weights):
    """Map each account in `weights` to its share of the total."""
    whole = sum(weights.values())
    if whole <= 0 or min(weights.values()) < 0:
        raise ValueError("weights must not be negative, and one must be positive")
    if total < 0:
        return {name: -cents for name, cents in split(-total, weights).items()}
    shares = {name: total * weight // whole for name, weight in weights.items()}
    by_fraction = sorted(weights, key=lambda name: -(total * weights[name] % whole))
    for name in by_fraction[: total - sum(shares.values())]:
        shares[name] += 1
    return shares


def balances(bills):
    """Net position of each account after (payer, total, weights) bills."""
    result = {}
    for payer, total, weights in bills:
        result[payer] = result.get(payer, 0) + total
        for name, cents in split(total, weights).items():
            result[name] = result.get(name, 0) - cents
    return result
