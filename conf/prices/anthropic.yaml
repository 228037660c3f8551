# Dollars per million tokens. A price holds from its `since` day (UTC) until the next one.
schema: 1
provider: anthropic
source: The tables of genai-prices 0.4.0 and litellm 1.114.2, which agree. Never compared with a real bill.
checked: 2026-12-25
models:
  claude-haiku-4-5:
    prices:
      - {input: 1, output: 5, cache_read: 0.10, cache_write_5m: 1.25, cache_write_1h: 2}
    factors: {batch: 0.5}
    web_search_usd: 0.01
    context: 200000
    min_cacheable: 4096

  claude-haiku-5-5:
    aliases: [haiku, small]
    prices:
      - input: 0.10
        output: 0.50
        cache_read: 0.01
        cache_write_5m: 0.125
        cache_write_1h: 0.20
        long_prompt: {above: 100000, input: 0.50, output: 2.50, cache_read: 0.05, cache_write_5m: 0.625, cache_write_1h: 1}
    factors: {batch: 0.5, us: 1.1}
    web_search_usd: 0.01
    context: 1000000
    min_cacheable: 512
    efforts: [low, medium, high, xhigh, max]
    binds_thinking: true

  claude-sonnet-4-6:
    prices:
      - input: 3
        output: 15
        cache_read: 0.30
        cache_write_5m: 3.75
        cache_write_1h: 6
        long_prompt: {above: 200000, input: 6, output: 22.50, cache_read: 0.60, cache_write_5m: 7.50, cache_write_1h: 12}
      - {since: 2026-03-13, input: 3, output: 15, cache_read: 0.30, cache_write_5m: 3.75, cache_write_1h: 6}
    factors: {batch: 0.5, us: 1.1}
    web_search_usd: 0.01
    context: 1000000
    min_cacheable: 1024
    efforts: [low, medium, high, max]

  claude-sonnet-5-5:
    aliases: [sonnet, mid]
    prices:
      - {input: 2, output: 10, cache_read: 0.20, cache_write_5m: 2.50, cache_write_1h: 4}
      # The day of this cut is from the provider's release notes.
      - {since: 2026-10-07, input: 2, output: 10, cache_read: 0.10, cache_write_5m: 2.50, cache_write_1h: 4}
    factors: {batch: 0.5, us: 1.1}
    web_search_usd: 0.01
    context: 1000000
    min_cacheable: 512
    efforts: [low, medium, high, xhigh, max]
    forced_tool_choice: false
    binds_thinking: true

  claude-opus-4-8:
    prices:
      - {input: 5, output: 25, cache_read: 0.50, cache_write_5m: 6.25, cache_write_1h: 10}
    factors: {batch: 0.5, us: 1.1}
    web_search_usd: 0.01
    context: 1000000
    min_cacheable: 1024
    efforts: [low, medium, high, xhigh, max]

  claude-opus-5-5:
    aliases: [opus, frontier]
    prices:
      - {input: 4, output: 20, cache_read: 0.20, cache_write_5m: 5, cache_write_1h: 8}
    factors: {batch: 0.5, us: 1.1, fast: 2}
    web_search_usd: 0.01
    context: 1000000
    min_cacheable: 512
    efforts: [low, medium, high, xhigh, max]
    forced_tool_choice: false
    binds_thinking: true

  # The 5.6 models: input and output are from Anthropic's model pages. The cache rates are second-hand: they are
  # resellers' figures, with which genai-prices 0.4.1 agrees. `us` and the request rules are assumed to be 5.5's.
  claude-sonnet-5-6:
    prices:
      - {input: 2, output: 10, cache_read: 0.10, cache_write_5m: 2.50, cache_write_1h: 4}
    factors: {batch: 0.5, us: 1.1}
    web_search_usd: 0.01
    context: 1000000
    min_cacheable: 512
    efforts: [low, medium, high, xhigh, max]
    forced_tool_choice: false
    binds_thinking: true

  claude-opus-5-6:
    prices:
      - {input: 4, output: 20, cache_read: 0.20, cache_write_5m: 5, cache_write_1h: 8}
    factors: {batch: 0.5, us: 1.1, fast: 2}
    web_search_usd: 0.01
    context: 1000000
    min_cacheable: 512
    efforts: [low, medium, high, xhigh, max]
    forced_tool_choice: false
    binds_thinking: true
