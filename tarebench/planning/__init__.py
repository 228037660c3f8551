"""What an experiment will cost and can show, before any spend."""
