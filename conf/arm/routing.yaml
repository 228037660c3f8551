# Each subagent's model is chosen from its task, by the reference router. Needs an agent that delegates.
interventions:
  - kind: router
