// A server sends a client the part of its world that the client sees, and the client learns what to redraw.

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

static void flood(bytegrid_world *server, bytegrid_area area) {
    bytegrid_transaction *tx;
    check(bytegrid_begin(server, &tx));
    check(bytegrid_fill(tx, area, BYTEGRID_TERRAIN_WATER));
    check(bytegrid_commit(tx, BYTEGRID_COMMIT_DEFERRED, NULL));
    bytegrid_transaction_free(tx);
}

static void catch_up(bytegrid_world *client, const bytegrid_world *server) {
    static uint8_t version[256], update[1 << 16]; // these two would cross the network
    size_t version_size, update_size;
    bytegrid_view *shown, *truth, *next;
    check(bytegrid_snapshot(client, &shown));
    check(bytegrid_replica_version(shown, version, sizeof version, &version_size));

    bytegrid_area viewport = {0, 0, 80, 45};
    bytegrid_selection visible = {.size = sizeof visible, .area = &viewport};
    check(bytegrid_snapshot(server, &truth));
    check(bytegrid_update_since(truth, version, version_size, &visible, update, sizeof update, &update_size));
    bytegrid_view_free(truth);

    bytegrid_changes *changes;
    bytegrid_area areas[16];
    size_t count;
    check(bytegrid_apply_update(client, update, update_size));
    check(bytegrid_snapshot(client, &next));
    check(bytegrid_changes_since(next, shown, NULL, &changes));
    check(bytegrid_changes_areas(changes, areas, 16, &count));
    for (size_t i = 0; i < count; i++) {
        printf("redraw %ux%u at %d,%d\n", (unsigned)areas[i].width, (unsigned)areas[i].height, (int)areas[i].x,
               (int)areas[i].y);
    }
    bytegrid_changes_free(changes);
    bytegrid_view_free(shown);
    bytegrid_view_free(next);
}

int main(void) {
    bytegrid_world *server, *client;
    check(bytegrid_world_new(NULL, &server));
    check(bytegrid_world_new(NULL, &client));
    flood(server, (bytegrid_area){10, 10, 4, 2});
    catch_up(client, server);
    flood(server, (bytegrid_area){70, 20, 5000, 1});
    catch_up(client, server);
    bytegrid_world_free(client);
    bytegrid_world_free(server);
    return EXIT_SUCCESS;
}
