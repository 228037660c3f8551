"""Standings from a mapping of player to score."""


def standings(scores):
    """Return (rank, player, score) rows, highest score first."""
    ordered = sorted(scores.items(), key=lambda item: (-item[1], item[0].casefold()))
    rows = []
    for rank, (player, score) in enumerate(ordered, 1):
        rows.append((rows[-1][0] if rows and rows[-1][2] == score else rank, player, score))
    return rows


def podium(scores):
    return [player for rank, player, _ in standings(scores) if rank <= 3]
