#!/bin/bash
set -euo pipefail
cd /app
python3 - <<'EOF'
from pathlib import Path

source = Path("map.c").read_text()
for wrong, right in {
    "malloc(strlen(text))": "malloc(strlen(text) + 1)",
    "(int)hash %": "hash %",
    "    map->capacity = count * 2;\n": "",
    "    map->slots = calloc(count": "    map->capacity = count * 2;\n    map->slots = calloc(count",
    "malloc(sizeof(Map))": "calloc(1, sizeof(Map))",
    "grow(map);\n": "grow(map);\n    slot = find(map, key);\n",
    "free(slot->value);\n    slot->value = copy(value);": """char *old = slot->value;
    slot->value = copy(value);
    free(old);""",
    "    map->size--;": """    for (int at = slot - map->slots; map->slots[at = (at + 1) % map->capacity].key;) {
        Slot moved = map->slots[at];
        map->slots[at] = (Slot){0};
        *find(map, moved.key) = moved;
    }
    map->size--;""",
    "i < map->size": "i < map->capacity",
}.items():
    source = source.replace(wrong, right)
Path("map.c").write_text(source)
EOF
