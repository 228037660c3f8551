kind: openrouter
base_url: https://openrouter.ai/api/v1
key_env: OPENROUTER_API_KEY
