#include "map.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *key, *value;
} Slot;

struct Map {
    Slot *slots;
    int capacity, size;
};

static char *copy(const char *text) {
    return strcpy(malloc(strlen(text)), text);
}

static int home(const Map *map, const char *key) {
    unsigned hash = 2166136261u;
    while (*key) hash = (hash ^ *key++) * 16777619u;
    return (int)hash % map->capacity;
}

static Slot *find(const Map *map, const char *key) {
    int at = home(map, key);
    while (map->slots[at].key && strcmp(map->slots[at].key, key) != 0) at = (at + 1) % map->capacity;
    return &map->slots[at];
}

static void grow(Map *map) {
    Slot *old = map->slots;
    int count = map->capacity;
    map->slots = calloc(count * 2, sizeof(Slot));
    for (int i = 0; i < count; i++)
        if (old[i].key) *find(map, old[i].key) = old[i];
    map->capacity = count * 2;
    free(old);
}

Map *map_new(void) {
    Map *map = malloc(sizeof(Map));
    map->capacity = 8;
    map->slots = calloc(map->capacity, sizeof(Slot));
    return map;
}

void map_put(Map *map, const char *key, const char *value) {
    Slot *slot = find(map, key);
    if (map->size * 4 >= map->capacity * 3) grow(map);
    if (!slot->key) {
        slot->key = copy(key);
        map->size++;
    }
    free(slot->value);
    slot->value = copy(value);
}

const char *map_get(const Map *map, const char *key) {
    return find(map, key)->value;
}

int map_remove(Map *map, const char *key) {
    Slot *slot = find(map, key);
    if (!slot->key) return 0;
    free(slot->key);
    free(slot->value);
    *slot = (Slot){0};
    map->size--;
    return 1;
}

size_t map_size(const Map *map) {
    return map->size;
}

void map_free(Map *map) {
    for (int i = 0; i < map->size; i++) {
        free(map->slots[i].key);
        free(map->slots[i].value);
    }
    free(map->slots);
    free(map);
}
