// Each mistake that a caller can make gives an error code and a message, and harms nothing.

#include "expect.h"

// Only a library that was built with the feature `test-panic` has this.
bytegrid_status bytegrid_test_panic(bytegrid_transaction *transaction);

#define CELL AREA(0, 0, 1, 1)
#define HEAT "heat", BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_F32
#define IS_NULL(call, name) FAILS(call, NULL, "`" name "` is NULL")

static void nulls_for_handles(void) {
    bytegrid_view *view;
    bytegrid_transaction *tx;
    bytegrid_changes *changes;
    bytegrid_searcher *searcher;
    bytegrid_revision revision = {0};
    bytegrid_layer_info layer = {.size = sizeof layer};
    bytegrid_tag_info tag = {.size = sizeof tag};
    bytegrid_block block = {.size = sizeof block};
    bytegrid_entry entry = {.size = sizeof entry};
    bytegrid_log *log;
    bytegrid_bytes bytes;
    bytegrid_area area;
    bytegrid_point cell = {0, 0};
    uint64_t word = 0;
    size_t count;

    IS_NULL(bytegrid_begin(NULL, &tx), "world");
    IS_NULL(bytegrid_snapshot(NULL, &view), "world");
    IS_NULL(bytegrid_sync(NULL), "world");
    IS_NULL(bytegrid_upkeep_error(NULL), "world");
    IS_NULL(bytegrid_world_close(NULL), "world");
    IS_NULL(bytegrid_forget_before(NULL, NULL), "revision");
    IS_NULL(bytegrid_oldest_commit(NULL, NULL), "commit");
    IS_NULL(bytegrid_without_past(NULL, NULL), "present");
    IS_NULL(bytegrid_layer_left_out_at(NULL, 0, NULL), "snapshot");
    IS_NULL(bytegrid_changes_inverted(NULL, NULL), "inverted");
    IS_NULL(bytegrid_tag(NULL, "a", false), "world");
    IS_NULL(bytegrid_delete_tag(NULL, "a"), "world");
    IS_NULL(bytegrid_apply_update(NULL, &word, 8), "world");

    IS_NULL(bytegrid_commit(NULL, BYTEGRID_COMMIT_LAZY, NULL), "transaction");
    IS_NULL(bytegrid_rollback(NULL), "transaction");
    IS_NULL(bytegrid_transaction_view(NULL, &view), "transaction");
    IS_NULL(bytegrid_add_layer(NULL, "a", BYTEGRID_TYPE_U8, NULL, false), "transaction");
    IS_NULL(bytegrid_remove_layer(NULL, "a"), "transaction");
    IS_NULL(bytegrid_write(NULL, CELL, HEAT, &word, 8), "transaction");
    IS_NULL(bytegrid_set_values(NULL, &cell, 1, HEAT, &word, 8), "transaction");
    IS_NULL(bytegrid_fill_value(NULL, CELL, "a", BYTEGRID_TYPE_U8, &word), "transaction");
    IS_NULL(bytegrid_fill(NULL, CELL, BYTEGRID_TERRAIN_LAVA), "transaction");
    IS_NULL(bytegrid_set_wall(NULL, cell, BYTEGRID_SIDE_UP, true), "transaction");
    IS_NULL(bytegrid_declare_kind(NULL, "a", "#", NULL), "transaction");
    IS_NULL(bytegrid_place_kind(NULL, cell, "a"), "transaction");
    IS_NULL(bytegrid_remove_block(NULL, cell), "transaction");
    IS_NULL(bytegrid_set_data(NULL, cell, "a", 1), "transaction");
    IS_NULL(bytegrid_set_block_data(NULL, cell, "a", 1), "transaction");
    IS_NULL(bytegrid_set_metadata(NULL, "a", "a", 1), "transaction");
    IS_NULL(bytegrid_apply(NULL, NULL, false), "transaction");
    IS_NULL(bytegrid_restore(NULL, NULL, NULL), "transaction");
    IS_NULL(bytegrid_import_file(NULL, "a", NULL, NULL, NULL), "transaction");
    IS_NULL(bytegrid_import_bytes(NULL, "a", 1, NULL, NULL, &bytes), "transaction");
    ASSERT(!bytes.data);

    IS_NULL(bytegrid_read(NULL, CELL, HEAT, &word, 8), "view");
    IS_NULL(bytegrid_read_walls(NULL, CELL, (uint8_t *)&word, 8), "view");
    IS_NULL(bytegrid_extent(NULL, &area), "view");
    IS_NULL(bytegrid_layer_at(NULL, 0, &layer), "view");
    IS_NULL(bytegrid_block_at(NULL, cell, &block), "view");
    IS_NULL(bytegrid_blocks_in(NULL, CELL, &cell, 1, &count), "view");
    IS_NULL(bytegrid_data(NULL, cell, &word, 8, &count), "view");
    IS_NULL(bytegrid_block_data(NULL, cell, &word, 8, &count), "view");
    IS_NULL(bytegrid_metadata(NULL, "a", &word, 8, &count), "view");
    IS_NULL(bytegrid_searcher_new(NULL, NULL, &searcher), "view");
    IS_NULL(bytegrid_route(NULL, NULL, cell, &cell, 1, &cell, 1, &count, NULL, NULL), "view");
    IS_NULL(bytegrid_changes_since(NULL, NULL, NULL, &changes), "earlier");
    IS_NULL(bytegrid_commit_number(NULL, &word), "snapshot");
    IS_NULL(bytegrid_to_bytes(NULL, &bytes), "snapshot");
    IS_NULL(bytegrid_backup(NULL, "a", false), "snapshot");
    IS_NULL(bytegrid_tag_at(NULL, 0, &tag), "snapshot");
    IS_NULL(bytegrid_as_of(NULL, &revision, &view), "snapshot");
    IS_NULL(bytegrid_replica_version(NULL, &word, 8, &count), "snapshot");
    IS_NULL(bytegrid_update_since(NULL, &word, 8, NULL, &word, 8, &count), "snapshot");
    IS_NULL(bytegrid_reader_latest(NULL, NULL, 0, &view), "reader");
    IS_NULL(bytegrid_changes_areas(NULL, &area, 1, &count), "changes");
    IS_NULL(bytegrid_keep_history(NULL, NULL), "world");
    IS_NULL(bytegrid_set_author(NULL, "a"), "transaction");
    IS_NULL(bytegrid_set_note(NULL, "a"), "transaction");
    IS_NULL(bytegrid_revert(NULL, NULL, NULL, NULL), "transaction");
    IS_NULL(bytegrid_log_open(NULL, NULL, &log), "snapshot");
    IS_NULL(bytegrid_log_next(log, &entry, &changes), "log");
    ASSERT(!view && !tx && !changes && !searcher);

    bytegrid_world_free(NULL);
    bytegrid_transaction_free(NULL);
    bytegrid_view_free(NULL);
    bytegrid_reader_free(NULL);
    bytegrid_changes_free(NULL);
    bytegrid_searcher_free(NULL);
    bytegrid_log_free(NULL);
    bytegrid_bytes_free(NULL);
    bytegrid_bytes_free(&bytes);
}

static void other_nulls(bytegrid_transaction *tx, const bytegrid_view *view) {
    bytegrid_world *world;
    bytegrid_reader *reader;
    bytegrid_searcher *searcher;
    const char *no_name = NULL;
    bytegrid_rules rules = {.size = sizeof rules, .avoid = &no_name, .avoid_count = 1};
    float value;
    size_t count;
    IS_NULL(bytegrid_world_new(NULL, NULL), "world");
    IS_NULL(bytegrid_world_open(NULL, BYTEGRID_MODE_OPEN, NULL, &world), "path");
    IS_NULL(bytegrid_world_from_bytes(NULL, 9, NULL, &world), "bytes");
    IS_NULL(bytegrid_reader_open(NULL, NULL, &reader), "path");
    IS_NULL(bytegrid_read(view, CELL, NULL, BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_U8, &value, 4), "layer");
    IS_NULL(bytegrid_read(view, CELL, HEAT, NULL, 4), "values");
    IS_NULL(bytegrid_write(tx, CELL, HEAT, NULL, 4), "values");
    IS_NULL(bytegrid_set_values(tx, NULL, 1, HEAT, &value, 4), "cells");
    IS_NULL(bytegrid_fill_value(tx, CELL, "heat", BYTEGRID_TYPE_F32, NULL), "value");
    IS_NULL(bytegrid_set_data(tx, AT(0, 0), NULL, 1), "data");
    IS_NULL(bytegrid_data(view, AT(0, 0), &value, 4, NULL), "length");
    IS_NULL(bytegrid_blocks_in(view, CELL, NULL, 1, &count), "origins");
    IS_NULL(bytegrid_layer_at(view, 0, NULL), "info");
    IS_NULL(bytegrid_apply(tx, NULL, false), "changes");
    IS_NULL(bytegrid_searcher_new(view, &rules, &searcher), "rules->avoid");
    IS_NULL(bytegrid_route(NULL, view, AT(0, 0), NULL, 0, NULL, 0, &count, NULL, NULL), "searcher");

    // A file is not made if there is nowhere to put its handle.
    IS_NULL(bytegrid_world_open("unwanted.bworld", BYTEGRID_MODE_CREATE, NULL, NULL), "world");
    FAILS(bytegrid_world_open("unwanted.bworld", BYTEGRID_MODE_OPEN, NULL, &world), IO, "unwanted.bworld");
}

static void short_buffers(bytegrid_transaction *tx, const bytegrid_view *view) {
    // It is on the heap, where Valgrind sees any step past its end.
    uint8_t *three = malloc(3);
    size_t length;
    memcpy(three, "abc", 3);
    FAILS(bytegrid_read(view, CELL, HEAT, three, 3), SHORT_BUFFER, "length of 3, but needs 4");
    FAILS(bytegrid_write(tx, CELL, HEAT, three, 3), SHORT_BUFFER, "needs 4");
    FAILS(bytegrid_set_values(tx, &AT(0, 0), 1, HEAT, three, 3), SHORT_BUFFER, "needs 4");
    FAILS(bytegrid_read_walls(view, AREA(0, 0, 2, 2), three, 3), SHORT_BUFFER, "needs 4");
    FAILS(bytegrid_read(view, AREA(-(1 << 30), -(1 << 30), 1u << 31, 1u << 31), HEAT, three, 3), SHORT_BUFFER, "");
    OK(bytegrid_set_data(tx, AT(0, 0), "Welcome", 7));
    FAILS(bytegrid_data(view, AT(0, 0), three, 3, &length), SHORT_BUFFER, "needs 7");
    ASSERT(length == 7 && memcmp(three, "abc", 3) == 0);
    OK(bytegrid_declare_kind(tx, "crate", "#", NULL));
    OK(bytegrid_place_kind(tx, AT(0, 0), "crate"));
    FAILS(bytegrid_blocks_in(view, CELL, NULL, 0, &length), SHORT_BUFFER, "needs 1");
    ASSERT(length == 1);
    FAILS(bytegrid_set_data(tx, AT(0, 0), three, SIZE_MAX), INVALID, "cannot have a length");
    free(three);
}

static void wrong_types_and_constants(bytegrid_transaction *tx, const bytegrid_view *view) {
    uint32_t value = 7;
    bytegrid_world *world;
    const char *message = "\"heat\" holds f32, not u32";
    FAILS(bytegrid_read(view, CELL, "heat", BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_U32, &value, 4), WRONG_TYPE, message);
    FAILS(bytegrid_write(tx, CELL, "heat", BYTEGRID_SIDE_NONE, BYTEGRID_TYPE_U32, &value, 4), WRONG_TYPE, message);
    FAILS(bytegrid_fill_value(tx, CELL, "heat", BYTEGRID_TYPE_U32, &value), WRONG_TYPE, message);
    FAILS(bytegrid_fill_value(tx, CELL, "cold", BYTEGRID_TYPE_U32, &value), NO_SUCH_LAYER, "cold");
    FAILS(bytegrid_read(view, CELL, "heat", BYTEGRID_SIDE_UP, BYTEGRID_TYPE_F32, &value, 4), INVALID, "no side");
    FAILS(bytegrid_read(view, CELL, "heat", 9, BYTEGRID_TYPE_F32, &value, 4), INVALID, "9 is not a bytegrid_side");
    FAILS(bytegrid_add_layer(tx, "a", 99, NULL, false), INVALID, "99 is not a bytegrid_type");
    FAILS(bytegrid_add_layer(tx, "a", BYTEGRID_TYPE_SIDE, "\4", false), INVALID, "from 0 to 3");
    FAILS(bytegrid_fill(tx, CELL, 4), INVALID, "bytegrid_terrain");
    FAILS(bytegrid_set_wall(tx, AT(0, 0), BYTEGRID_SIDE_NONE, true), INVALID, "side");
    FAILS(bytegrid_commit(tx, 3, NULL), INVALID, "bytegrid_commit_kind");
    FAILS(bytegrid_world_open("a", 4, NULL, &world), INVALID, "bytegrid_mode");
    FAILS(bytegrid_fill(tx, AREA(INT32_MAX, 0, UINT32_MAX, 1), BYTEGRID_TERRAIN_LAVA), INVALID, "outside");
    FAILS(bytegrid_set_wall(tx, AT(INT32_MIN, INT32_MIN), BYTEGRID_SIDE_UP, true), INVALID, "");
    FAILS(bytegrid_place_kind(tx, AT(INT32_MAX, INT32_MAX), "crate"), INVALID, "");
    FAILS(bytegrid_restore(tx, NULL, view), INVALID, "must be a snapshot");
}

static void text_that_is_not_utf8(bytegrid_transaction *tx) {
    bytegrid_world *world;
    bytegrid_import_options options = {.size = sizeof options, .layer = "\xff"};
    FAILS(bytegrid_add_layer(tx, "caf\xe9", BYTEGRID_TYPE_U8, NULL, false), NOT_UTF8, "`name` is not UTF-8, at byte 3");
    FAILS(bytegrid_world_open("\xff.bworld", BYTEGRID_MODE_CREATE, NULL, &world), NOT_UTF8, "`path`");
    FAILS(bytegrid_import_bytes(tx, "1,2", 3, &options, NULL, NULL), NOT_UTF8, "`options->layer`");
    OK(bytegrid_add_layer(tx, "caf\xc3\xa9", BYTEGRID_TYPE_U8, NULL, false));
}

static void struct_sizes(const bytegrid_view *view) {
    bytegrid_world *world;
    struct { bytegrid_options known; size_t added; } later = {{0}, 0};
    struct { bytegrid_layer_info known; size_t added; } info = {{.size = sizeof info}, 77};
    FAILS(bytegrid_world_new(&later.known, &world), INVALID, "set it to the struct's sizeof");
    later.known.size = sizeof later;
    OK(bytegrid_world_new(&later.known, &world));
    bytegrid_world_free(world);
    later.added = 1;
    FAILS(bytegrid_world_new(&later.known, &world), INVALID, "a later release");
    OK(bytegrid_layer_at(view, 0, &info.known));
    ASSERT(strcmp(info.known.name, "heat") == 0 && info.known.size == sizeof info && info.added == 77);
}

static void finished_transactions(bytegrid_world *world) {
    bytegrid_transaction *old = begin(world), *next;
    bytegrid_view *view;
    bytegrid_area extent;
    OK(bytegrid_transaction_view(old, &view));
    FAILS(bytegrid_begin(world, &next), STATE, "open transaction");
    FAILS(bytegrid_tag(world, "now", false), STATE, "open transaction");
    OK(bytegrid_commit(old, BYTEGRID_COMMIT_LAZY, NULL));
    FAILS(bytegrid_fill(old, CELL, BYTEGRID_TERRAIN_LAVA), STATE, "finished");

    // The old handles must not reach the next transaction, not even when they are freed.
    next = begin(world);
    OK(bytegrid_fill(next, CELL, BYTEGRID_TERRAIN_WATER));
    FAILS(bytegrid_fill(old, CELL, BYTEGRID_TERRAIN_LAVA), STATE, "finished");
    FAILS(bytegrid_commit(old, BYTEGRID_COMMIT_LAZY, NULL), STATE, "finished");
    FAILS(bytegrid_rollback(old), STATE, "finished");
    FAILS(bytegrid_extent(view, &extent), STATE, "finished");
    bytegrid_transaction_free(old);
    bytegrid_view_free(view);
    commit(next);
    ASSERT(terrain(world, 0, 0) == BYTEGRID_TERRAIN_WATER);
}

static void a_panic_rolls_back(bytegrid_world *world) {
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_fill(tx, AREA(1, 1, 1, 1), BYTEGRID_TERRAIN_LAVA));
    FAILS(bytegrid_test_panic(tx), INTERNAL, "the test asked for it");
    FAILS(bytegrid_commit(tx, BYTEGRID_COMMIT_LAZY, NULL), STATE, "finished");

    bytegrid_transaction *next = begin(world);
    OK(bytegrid_fill(next, AREA(2, 2, 1, 1), BYTEGRID_TERRAIN_ROCK));
    commit(next);
    bytegrid_transaction_free(tx);
    ASSERT(terrain(world, 1, 1) == BYTEGRID_TERRAIN_GRASS && terrain(world, 2, 2) == BYTEGRID_TERRAIN_ROCK);
}

// Frees a world, its transaction, the view of that and a snapshot, and uses what is left after each.
static void free_in_order(const int order[4]) {
    bytegrid_world *world;
    OK(bytegrid_world_open("orders.bworld", BYTEGRID_MODE_OPEN_OR_CREATE, NULL, &world));
    bytegrid_view *before = snapshot(world), *view;
    bytegrid_transaction *tx = begin(world);
    bytegrid_area extent;
    OK(bytegrid_transaction_view(tx, &view));
    for (int step = 0; step < 4; step++) {
        switch (order[step]) {
        case 0: bytegrid_world_free(world), world = NULL; break;
        case 1: bytegrid_transaction_free(tx), tx = NULL; break;
        case 2: bytegrid_view_free(view), view = NULL; break;
        default: bytegrid_view_free(before), before = NULL;
        }
        bytegrid_status expected = world && tx ? BYTEGRID_OK : BYTEGRID_ERROR_STATE;
        ASSERT(!tx || bytegrid_fill(tx, CELL, BYTEGRID_TERRAIN_LAVA) == expected);
        ASSERT(!view || bytegrid_extent(view, &extent) == expected);
        ASSERT(!before || terrain_in(before, 0, 0) == BYTEGRID_TERRAIN_GRASS);
    }
}

static void every_order_of_freeing(void) {
    for (int code = 0; code < 256; code++) {
        int order[4] = {code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6};
        if ((1 << order[0] | 1 << order[1] | 1 << order[2] | 1 << order[3]) == 15) {
            free_in_order(order);
        }
    }
}

int main(void) {
    bytegrid_world *world;
    bytegrid_view *view;
    ASSERT(strcmp(bytegrid_last_error(), "") == 0);
    nulls_for_handles();

    // The transaction outlasts all these errors.
    OK(bytegrid_world_new(NULL, &world));
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_add_layer(tx, "heat", BYTEGRID_TYPE_F32, NULL, false));
    OK(bytegrid_transaction_view(tx, &view));
    other_nulls(tx, view);
    short_buffers(tx, view);
    wrong_types_and_constants(tx, view);
    text_that_is_not_utf8(tx);
    struct_sizes(view);
    bytegrid_view_free(view);
    ASSERT(commit(tx) == 1);

    finished_transactions(world);
    a_panic_rolls_back(world);
    OK(bytegrid_world_close(world));
    OK(bytegrid_world_close(world));
    FAILS(bytegrid_begin(world, &tx), STATE, "closed");
    bytegrid_world_free(world);
    every_order_of_freeing();
    return EXIT_SUCCESS;
}
