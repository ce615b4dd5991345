/* A map from strings to strings. It keeps its own copies of keys and values. */
#include <stddef.h>

typedef struct Map Map;

Map *map_new(void);

/* Adds a key, or replaces its value. Either argument may be a pointer that map_get returned. */
void map_put(Map *map, const char *key, const char *value);

/* The value, or NULL. It stays valid until that key is next put or removed. */
const char *map_get(const Map *map, const char *key);

/* Returns 1 if the key was there, and 0 if not. */
int map_remove(Map *map, const char *key);

size_t map_size(const Map *map);

/* Releases all the memory that the map holds. */
void map_free(Map *map);
