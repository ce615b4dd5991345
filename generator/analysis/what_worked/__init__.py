"""Finds which settings made a difference on a board, and which run would teach the most."""
