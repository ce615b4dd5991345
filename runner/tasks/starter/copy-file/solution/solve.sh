#!/bin/bash
set -euo pipefail
cd /app
cp notes.txt backup.txt
