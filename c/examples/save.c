// Saves a level in a file, opens it again, and reads it.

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

static void save(const char *path) {
    bytegrid_world *world;
    bytegrid_transaction *tx;
    check(bytegrid_world_open(path, BYTEGRID_MODE_CREATE, NULL, &world));
    check(bytegrid_begin(world, &tx));

    const float mild = 20, heat[] = {35.5f, 40};
    check(bytegrid_add_layer(tx, "heat", BYTEGRID_TYPE_F32, &mild, false));
    check(bytegrid_write(tx, (bytegrid_area){-1, 0, 2, 1}, "heat", BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_F32, heat,
                         sizeof heat));
    check(bytegrid_fill(tx, (bytegrid_area){0, 5, 1000, 3}, BYTEGRID_TERRAIN_WATER));
    check(bytegrid_declare_kind(tx, "stove", "##/##", NULL));
    check(bytegrid_place_kind(tx, (bytegrid_point){0, 0}, "stove"));
    check(bytegrid_set_metadata(tx, "title", "The kitchen", 11));

    check(bytegrid_commit(tx, BYTEGRID_COMMIT_DURABLE, NULL)); // from here on, it survives a power cut
    bytegrid_transaction_free(tx);
    check(bytegrid_world_close(world));
    bytegrid_world_free(world);
}

static void show(const char *path) {
    bytegrid_reader *reader;
    bytegrid_view *level;
    check(bytegrid_reader_open(path, NULL, &reader));
    check(bytegrid_reader_latest(reader, NULL, 0, &level));
    bytegrid_reader_free(reader);

    char title[64];
    size_t length;
    float heat[3];
    bytegrid_block block = {.size = sizeof block};
    check(bytegrid_metadata(level, "title", title, sizeof title, &length));
    check(bytegrid_read(level, (bytegrid_area){-1, 0, 3, 1}, "heat", BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_F32, heat,
                        sizeof heat));
    check(bytegrid_block_at(level, (bytegrid_point){1, 1}, &block));
    printf("%.*s has a %s, and a heat of %g, %g and %g\n", (int)length, title, block.kind, heat[0], heat[1],
           heat[2]);
    bytegrid_view_free(level);
}

int main(void) {
    save("kitchen.bworld");
    show("kitchen.bworld");
    return remove("kitchen.bworld") == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
