schema: 1
provider: own
source: Invented.
checked: 2026-12-25
endpoint: {base_url: "http://127.0.0.1:45513", key_env: ANTHROPIC_API_KEY}
models:
  own-model:
    prices: [{input: 2, output: 10, cache_read: 0.1, cache_write_5m: 2.5, cache_write_1h: 4}]
    efforts: [xhigh]
