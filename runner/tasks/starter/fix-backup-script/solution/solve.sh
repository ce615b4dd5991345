#!/bin/bash
set -euo pipefail
cd /app
cat >backup.sh <<'EOF'
#!/bin/bash
set -euo pipefail
[[ -d $1 ]] || { echo "$1 is not a directory" >&2; exit 1; }
mkdir -p -- "$2"
dest=$(realpath -- "$2")
cd -- "$1"
find . -type f -name '*.txt' -exec cp --parents -t "$dest" {} +
EOF
