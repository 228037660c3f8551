"""HTTP servers and forwarding, with no knowledge of models."""
