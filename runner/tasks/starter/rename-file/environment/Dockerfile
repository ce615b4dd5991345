ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN echo 'The ferry leaves at nine.' >draft.txt
