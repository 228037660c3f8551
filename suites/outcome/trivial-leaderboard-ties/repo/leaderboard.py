"""Standings from a mapping of player to score."""


def standings(scores):
    """Return (rank, player, score) rows, highest score first."""
    ordered = sorted(scores.items(), key=lambda item: item[1], reverse=True)
    rows = []
    for rank, (player, score) in enumerate(ordered, 1):
        rows.append((rank, player, score))
    return rows


def podium(scores):
    return [player for _, player, _ in standings(scores)[:3]]
