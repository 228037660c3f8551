"""Estimates that need no model: replay, ceilings, and the meter against a bill."""
