// Imports a level, and finds a way across it that keeps out of the heat.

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

static const char HEAT[] = "20,20,90,20,20\n"
                           "20,20,80,20,20\n"
                           "20,20,30,20,20\n";

int main(void) {
    bytegrid_world *world;
    bytegrid_transaction *tx;
    bytegrid_import_options options = {.size = sizeof options, .format = "csv", .layer = "heat", .set_bounds = true};
    bytegrid_bytes notes;
    check(bytegrid_world_new(NULL, &world));
    check(bytegrid_begin(world, &tx));
    check(bytegrid_import_bytes(tx, HEAT, sizeof HEAT - 1, &options, NULL, &notes));
    check(bytegrid_commit(tx, BYTEGRID_COMMIT_LAZY, NULL));
    bytegrid_transaction_free(tx);
    fputs((const char *)notes.data, stderr);
    bytegrid_bytes_free(&notes);

    // Keep a searcher from frame to frame, since it remembers the tiles that have not changed.
    const char *too_hot = "heat>65";
    bytegrid_rules rules = {.size = sizeof rules, .avoid = &too_hot, .avoid_count = 1};
    bytegrid_view *now;
    bytegrid_searcher *searcher;
    check(bytegrid_snapshot(world, &now));
    check(bytegrid_searcher_new(now, &rules, &searcher));

    bytegrid_point start = {0, 0}, goal = {4, 0}, cells[64];
    size_t count;
    double cost;
    if (check(bytegrid_route(searcher, now, start, &goal, 1, cells, 64, &count, &cost, NULL)) == BYTEGRID_NONE) {
        puts("there is no way");
    } else {
        for (size_t i = 0; i < count; i++) {
            printf("%d,%d ", (int)cells[i].x, (int)cells[i].y);
        }
        printf("costs %g\n", cost);
    }

    bytegrid_searcher_free(searcher);
    bytegrid_view_free(now);
    bytegrid_world_free(world);
    return EXIT_SUCCESS;
}
