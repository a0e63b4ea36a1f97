"""Any torch module as a model: copied, called as it expects, and watched through hooks."""
