"""HTTP servers, headers and forwarding."""
