"""Share costs between accounts, in whole cents."""


def split(total, weights):
    """Map each account in `weights` to its share of the total."""
    whole = sum(weights.values())
    return {name: round(total * weight / whole) for name, weight in weights.items()}


def balances(bills):
    """Net position of each account after (payer, total, weights) bills."""
    result = {}
    for payer, total, weights in bills:
        result[payer] = result.get(payer, 0) + total
        for name, cents in split(total, weights).items():
            result[name] = result.get(name, 0) - cents
    return result
