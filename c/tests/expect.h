// What the tests share.

#include <bytegrid.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) ASSERT((call) == BYTEGRID_OK)
#define NONE(call) ASSERT((call) == BYTEGRID_NONE)
// The call fails with this code, and its message has this text in it.
#define FAILS(call, code, text) ASSERT((call) == BYTEGRID_ERROR_##code && strstr(bytegrid_last_error(), text))

#define AT(x, y) ((bytegrid_point){x, y})
#define AREA(x, y, width, height) ((bytegrid_area){x, y, width, height})

static inline void fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: %s\nthe last error was: %s\n", file, line, what, bytegrid_last_error());
    exit(EXIT_FAILURE);
}

static inline bool same_area(bytegrid_area a, bytegrid_area b) { return memcmp(&a, &b, sizeof a) == 0; }

static inline bytegrid_transaction *begin(bytegrid_world *world) {
    bytegrid_transaction *tx;
    OK(bytegrid_begin(world, &tx));
    return tx;
}

// Commits and frees a transaction, and returns the commit's number.
static inline uint64_t commit(bytegrid_transaction *tx) {
    uint64_t number;
    OK(bytegrid_commit(tx, BYTEGRID_COMMIT_DURABLE, &number));
    bytegrid_transaction_free(tx);
    return number;
}

static inline bytegrid_view *snapshot(const bytegrid_world *world) {
    bytegrid_view *view;
    OK(bytegrid_snapshot(world, &view));
    return view;
}

static inline bytegrid_terrain terrain_in(const bytegrid_view *view, int32_t x, int32_t y) {
    uint8_t cell;
    OK(bytegrid_read(view, AREA(x, y, 1, 1), "", BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_U8, &cell, 1));
    return cell & 3u;
}

static inline bytegrid_terrain terrain(const bytegrid_world *world, int32_t x, int32_t y) {
    bytegrid_view *view = snapshot(world);
    bytegrid_terrain found = terrain_in(view, x, y);
    bytegrid_view_free(view);
    return found;
}
