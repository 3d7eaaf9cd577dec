// Finds who broke a floor, and takes back that player's edits and nobody else's.

#include <bytegrid.h>
#include <stdio.h>
#include <stdlib.h>

// Stops at any error. BYTEGRID_NONE is not one.
static bytegrid_status check(bytegrid_status status) {
    if (status < 0) {
        fprintf(stderr, "%s\n", bytegrid_last_error());
        exit(EXIT_FAILURE);
    }
    return status;
}

static void pour(bytegrid_world *world, const char *player, bytegrid_area area, bytegrid_terrain terrain) {
    bytegrid_transaction *tx;
    check(bytegrid_begin(world, &tx));
    check(bytegrid_set_author(tx, player));
    check(bytegrid_fill(tx, area, terrain));
    check(bytegrid_commit(tx, BYTEGRID_COMMIT_DEFERRED, NULL));
    bytegrid_transaction_free(tx);
}

int main(void) {
    bytegrid_world *world;
    bytegrid_keep month = {.size = sizeof month, .seconds = 30 * 24 * 3600};
    check(bytegrid_world_new(NULL, &world));
    check(bytegrid_keep_history(world, &month));
    pour(world, "alice", (bytegrid_area){0, 0, 4, 1}, BYTEGRID_TERRAIN_ROCK);
    pour(world, "mallory", (bytegrid_area){0, 0, 4, 1}, BYTEGRID_TERRAIN_LAVA);
    pour(world, "bob", (bytegrid_area){3, 0, 1, 1}, BYTEGRID_TERRAIN_WATER);

    // The first entry of a cell's log is the last commit that changed it.
    bytegrid_view *now;
    bytegrid_log *log;
    bytegrid_area cell = {0, 0, 1, 1};
    bytegrid_selection there = {.size = sizeof there, .area = &cell};
    bytegrid_filter of_the_cell = {.size = sizeof of_the_cell, .selection = &there};
    bytegrid_entry last = {.size = sizeof last};
    check(bytegrid_snapshot(world, &now));
    check(bytegrid_log_open(now, &of_the_cell, &log));
    check(bytegrid_log_next(log, &last, NULL));
    bytegrid_log_free(log);

    bytegrid_transaction *tx;
    bytegrid_filter by_the_culprit = {.size = sizeof by_the_culprit, .author = last.author};
    size_t skipped;
    check(bytegrid_begin(world, &tx));
    check(bytegrid_revert(tx, now, &by_the_culprit, &skipped));
    check(bytegrid_commit(tx, BYTEGRID_COMMIT_DURABLE, NULL));
    bytegrid_transaction_free(tx);
    bytegrid_view_free(now);

    uint8_t cells[4];
    check(bytegrid_snapshot(world, &now));
    check(bytegrid_read(now, (bytegrid_area){0, 0, 4, 1}, "", BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_U8, cells,
                        sizeof cells));
    printf("took back %s, and skipped %zu: %d %d %d %d\n", last.author, skipped, cells[0], cells[1], cells[2],
           cells[3]);
    bytegrid_view_free(now);
    bytegrid_world_free(world);
    return EXIT_SUCCESS;
}
