ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN printf '#!/bin/sh\necho running\n' >run.sh
