"""Where model calls go: a real provider, or the simulator."""
