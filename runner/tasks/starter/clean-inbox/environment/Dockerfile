ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
COPY setup.py /app/
RUN python3 setup.py && rm setup.py
