ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN printf '%s\n' mira ada tomas bo yuki carla omar >names.txt
