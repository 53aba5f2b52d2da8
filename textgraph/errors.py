"""The one error that stands for a mistake in what the user gave."""


class TextgraphError(ValueError):
    """Bad input, settings or files. The message names the cause and the remedy."""
