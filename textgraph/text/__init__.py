"""Documents, tokens, sentences and tag schemes."""
