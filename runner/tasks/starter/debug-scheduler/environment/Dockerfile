ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
COPY slots.py example.jsonl /app/
