"""This package plays a plan: it finds the episodes that are left, plays them and saves them."""
