ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
COPY setup.sh /app/
RUN bash setup.sh && rm setup.sh
