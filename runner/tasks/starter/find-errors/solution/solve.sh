#!/bin/bash
set -euo pipefail
cd /app
grep ERROR app.log >errors.txt
