#!/bin/bash
set -euo pipefail
cd /app
wc -l <words.txt >count.txt
