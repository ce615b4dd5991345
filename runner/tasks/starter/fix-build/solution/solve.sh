#!/bin/bash
set -euo pipefail
cd /app
cat >Makefile <<'EOF'
CC = gcc
CFLAGS = -O2 -Wall -Iinclude -Ibuild
OBJECTS = build/main.o build/stats.o

stats: $(OBJECTS)
	$(CC) -o $@ $^ -lm

build/%.o: src/%.c $(wildcard include/*.h) | build
	$(CC) $(CFLAGS) -c -o $@ $<

build/main.o: build/version.h

build/version.h: VERSION | build
	echo "#define VERSION \"$$(cat VERSION)\"" >$@

build:
	mkdir -p $@

.PHONY: clean
clean:
	rm -rf build stats
EOF
make
