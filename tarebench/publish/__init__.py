"""Checking results in, verifying them, and rendering them."""
