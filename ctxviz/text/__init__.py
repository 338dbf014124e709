"""All that knows a human language: words, sentences, statements and corrections."""
