# distil-llm's digests with its expand tool, as a caching client is served. Needs the distil extra.
interventions:
  - kind: distil
