"""Checks what a submission changes, and works out what it does to the boards."""
