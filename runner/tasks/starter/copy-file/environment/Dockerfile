ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN echo 'Water the ferns on Tuesday.' >notes.txt
