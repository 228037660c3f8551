"""Third-party proxies as arms: starting one, and matching its calls to the requests that went into it."""
