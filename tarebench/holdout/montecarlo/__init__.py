"""The holdout's intervals on simulated histories."""
