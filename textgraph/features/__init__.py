"""Node features: spelling, a static lexicon and a transformer."""
