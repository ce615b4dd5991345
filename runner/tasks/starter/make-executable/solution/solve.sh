#!/bin/bash
set -euo pipefail
cd /app
chmod +x run.sh
