"""The types and prices that every other layer shares."""
