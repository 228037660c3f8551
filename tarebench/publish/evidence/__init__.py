"""Other people's studies of tools, described in evidence/ beside the results, and what they say of each."""
