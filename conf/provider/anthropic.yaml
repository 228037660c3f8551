kind: anthropic
base_url: https://api.anthropic.com
key_env: ANTHROPIC_API_KEY
