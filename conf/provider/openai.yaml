# Also for any server that follows OpenAI's API, such as vLLM or llama.cpp: set base_url.
kind: openai
base_url: https://api.openai.com/v1
key_env: OPENAI_API_KEY
