# Dollars per million tokens. OpenAI's 30-minute cache writes count as cache_write_5m, and its 12-hour
# ones as cache_write_1h. `factors` are service tiers.
schema: 1
provider: openai
source: The tables of genai-prices 0.4.1 and litellm 1.115.1. Never compared with a real bill.
checked: 2026-12-29
models:
  gpt-5.1-codex:
    prices:
      - {input: 1.25, output: 10, cache_read: 0.125, cache_write_5m: 1.25, cache_write_1h: 1.25}
    factors: {flex: 0.5, priority: 2}  # genai-prices alone has these.
    web_search_usd: 0.01
    context: 400000
    max_output: 128000
    efforts: [low, medium, high]

  gpt-6.3-astra:
    prices:
      - input: 8
        output: 40
        cache_read: 0.40
        cache_write_5m: 10
        cache_write_1h: 20  # litellm's figure. A note in genai-prices gives 16.
        long_prompt: {above: 272000, input: 16, output: 60, cache_read: 0.80, cache_write_5m: 20, cache_write_1h: 40}
    factors: {priority: 2}
    web_search_usd: 0.01
    context: 1050000
    max_output: 128000
    efforts: [low, medium, high, xhigh, max]
