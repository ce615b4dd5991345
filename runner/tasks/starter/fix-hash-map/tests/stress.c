/* Compares the map with an array, on an allocator that stands in for glibc's and checks its use. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "map.h"

enum { KEYS = 3000, GUARD = 16, HELD = 512, LIVE = 0x11fe, FRESH = 0xa5, FREED = 0xdd };

typedef struct {
    size_t size, state;
    unsigned char bytes[];
} Block;

void *__libc_malloc(size_t size);
void __libc_free(void *pointer);

static long blocks;

static void require(int holds, const char *otherwise) {
    if (holds) return;
    fputs(otherwise, stderr);
    _Exit(1);
}

static int filled(const unsigned char *bytes, size_t count, int value) {
    while (count--)
        if (*bytes++ != value) return 0;
    return 1;
}

void *malloc(size_t size) {
    Block *block = __libc_malloc(sizeof(Block) + size + GUARD);
    require(block != NULL, "The map asked for more memory than there is.");
    *block = (Block){size, LIVE};
    blocks++;
    return memset(block->bytes, FRESH, size + GUARD);
}

void *calloc(size_t count, size_t size) {
    return memset(malloc(count * size), 0, count * size);
}

void free(void *pointer) {
    static Block *held[HELD];
    static size_t next;
    if (!pointer) return;
    Block *block = (Block *)pointer - 1, *oldest = held[next % HELD];
    require(block->state == LIVE, "Memory was freed twice, or was never allocated.");
    require(filled(block->bytes + block->size, GUARD, FRESH), "A write ran past the end of a block.");
    require(!oldest || filled(oldest->bytes, oldest->size, FREED), "Freed memory was written to.");
    __libc_free(oldest);
    block->state = FREED;
    memset(block->bytes, FREED, block->size);
    held[next++ % HELD] = block;
    blocks--;
}

void *realloc(void *pointer, size_t size) {
    void *moved = malloc(size);
    size_t had = pointer ? ((Block *)pointer - 1)->size : 0;
    if (had) memcpy(moved, pointer, had < size ? had : size);
    free(pointer);
    return moved;
}

/* With `drift`, a removed key never comes back, which fills a table that does not reuse its slots. */
static void exercise(int keys, int operations, int drift) {
    static char values[KEYS][16];
    static int generations[KEYS];
    memset(values, 0, sizeof values);
    long before = blocks;
    size_t size = 0;
    Map *map = map_new();
    while (operations--) {
        int n = rand() % keys, action = rand() % 8, present = values[n][0] != 0;
        char key[40] = "", value[16];
        if (n) snprintf(key, sizeof key, n % 3 ? "key %d.%d" : "cl\xc3\xa9 %d.%d", n, generations[n]);
        const char *found = map_get(map, key);
        require(present ? found && !strcmp(found, values[n]) : !found, "map_get gave a wrong answer.");
        if (action < 4) {
            snprintf(value, sizeof value, "%d", rand());
            map_put(map, key, value);
            strcpy(values[n], value);
            size += !present;
        } else if (action < 7) {
            require(map_remove(map, key) == present, "map_remove gave a wrong answer.");
            values[n][0] = 0;
            generations[n] += drift;
            size -= present;
        } else if (present) {
            map_put(map, key, found);
        }
        require(map_size(map) == size, "map_size gave a wrong answer.");
    }
    map_free(map);
    require(blocks == before, "Memory leaked.");
}

int main(void) {
    exercise(1, 0, 0);
    exercise(5, 5000, 1);
    exercise(40, 20000, 1);
    exercise(KEYS, 60000, 0);
    fputs("All operations agreed.", stderr);
    return 0;
}
