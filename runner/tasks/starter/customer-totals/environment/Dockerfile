ARG BASE_IMAGE=python:3.11-bookworm
FROM ${BASE_IMAGE}
WORKDIR /app
RUN command -v sqlite3 || (apt-get update && apt-get install -y --no-install-recommends sqlite3)
COPY shop.sql /app/
RUN sqlite3 shop.db <shop.sql && rm shop.sql
