#!/bin/bash
set -euo pipefail
cd /app
sort names.txt >sorted.txt
