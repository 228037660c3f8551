# All but the newest tool results are hidden, five at a time.
interventions:
  - {kind: mask, keep: 5, batch: 5}
