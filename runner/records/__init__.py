"""The record schema and its store, shared by all that writes or reads results."""
