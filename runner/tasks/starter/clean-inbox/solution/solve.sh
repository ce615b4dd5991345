#!/bin/bash
set -euo pipefail
cd /app
archived=$(find archive -type f -exec sha256sum {} + | cut -d' ' -f1)
find inbox -type f -exec sha256sum {} + | while read -r digest path; do
  if grep -qx "$digest" <<<"$archived"; then rm "$path"; fi
done
