"""The routes under /v1, by which OpenAI's and Anthropic's clients reach models and agents."""
