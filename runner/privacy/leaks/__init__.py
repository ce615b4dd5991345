"""Finds what is private in text and in JSON."""
