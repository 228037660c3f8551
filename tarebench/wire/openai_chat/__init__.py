"""The Chat Completions format, which OpenAI, OpenRouter, vLLM and llama.cpp serve."""
