# A second provider for simulated runs. A paid run refuses these models.
schema: 1
provider: simulated
source: Invented.
checked: 2026-12-25
models:
  sim-small:
    prices:
      - {input: 0.05, output: 0.25, cache_read: 0.005, cache_write_5m: 0.05, cache_write_1h: 0.05}
