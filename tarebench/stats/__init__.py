"""Pure mathematics: arrays and a random generator in, numbers out."""
