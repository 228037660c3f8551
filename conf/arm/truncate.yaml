# Keep the head and the tail of each tool result.
interventions:
  - {kind: truncate, head: 2000, tail: 2000}
