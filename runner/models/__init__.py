"""Calling a model: one module for each API's shapes, and one client that retries for all of them."""
