ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN printf '%s\n' 'INFO started' 'ERROR disk full' 'WARN slow reply' 'ERROR lost connection' 'INFO stopped' >app.log
