"""A small build pipeline runner."""
