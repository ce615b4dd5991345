#!/bin/bash
set -euo pipefail
cd /app
mkdir reports
