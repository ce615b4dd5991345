ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN for name in app.log error.log catalog.txt notes.txt; do echo $name >$name; done
