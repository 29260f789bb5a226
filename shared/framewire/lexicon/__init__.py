"""Words: how text is cut into tokens, and what tokens say as lemmas, numbers, dates and amounts."""
