"""Offline HTML pages made of text, tables and figures. Knows nothing of what they are about."""
