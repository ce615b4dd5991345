ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN printf '%s\n' oak elm ash fir yew pine lime birch beech alder larch hazel maple >words.txt
