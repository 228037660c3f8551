# The agent as it is.
interventions: []
