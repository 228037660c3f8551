"""Pre-registration: locks, the plans that they fix, and the proof in git that they came first."""
