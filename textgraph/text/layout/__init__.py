"""How tokens lie on the page: the gaps between them, sentences and passages."""
