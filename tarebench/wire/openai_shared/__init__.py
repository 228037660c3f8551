"""What the Responses and Chat Completions formats have in common."""
