// Each function translates its arguments and its results rightly.

#include <pthread.h>
#include <time.h>

#include "expect.h"

#define ON_CELLS BYTEGRID_SIDE_NONE

static void every_type_keeps_its_bytes(bytegrid_world *world) {
    const size_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1};
    const uint8_t wide[8] = {0x81, 2, 3, 4, 5, 6, 7, 0x88}, narrow[8] = {1};
    bytegrid_transaction *tx = begin(world);
    bytegrid_view *view;
    OK(bytegrid_transaction_view(tx, &view));
    for (bytegrid_type type = BYTEGRID_TYPE_BOOL; type <= BYTEGRID_TYPE_SIDE; type++) {
        const uint8_t *value = type == BYTEGRID_TYPE_BOOL || type == BYTEGRID_TYPE_SIDE ? narrow : wide;
        size_t size = sizes[type];
        uint8_t found[33], expected[32] = {0};
        bytegrid_layer_info info = {.size = sizeof info};
        OK(bytegrid_add_layer(tx, "any", type, NULL, false));
        OK(bytegrid_fill_value(tx, AREA(-2, 0, 1, 1), "any", type, value));
        OK(bytegrid_set_values(tx, &AT(-1, 0), 1, "any", ON_CELLS, type, value, size));
        OK(bytegrid_write(tx, AREA(0, 0, 1, 1), "any", ON_CELLS, type, value, size));
        OK(bytegrid_read(view, AREA(-2, 0, 4, 1), "any", ON_CELLS, type, found, 4 * size));
        for (size_t i = 0; i < 3; i++) {
            memcpy(expected + i * size, value, size);
        }
        ASSERT(memcmp(found, expected, 4 * size) == 0);
        OK(bytegrid_read(view, AREA(-2, 0, 4, 1), "any", ON_CELLS, type, found + 1, 4 * size)); // not aligned
        ASSERT(memcmp(found + 1, expected, 4 * size) == 0);
        OK(bytegrid_layer_at(view, 0, &info));
        ASSERT(info.value_type == type && !info.edges);
        OK(bytegrid_remove_layer(tx, "any"));
        NONE(bytegrid_layer_at(view, 0, &info));
    }
    OK(bytegrid_rollback(tx));
    bytegrid_transaction_free(tx);
    bytegrid_view_free(view);
}

static void neighbours_share_walls_and_edges(bytegrid_world *world) {
    uint8_t door = 9, doors[2], walls[4];
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_add_layer(tx, "doors", BYTEGRID_TYPE_U8, "\1", true));
    OK(bytegrid_write(tx, AREA(0, 0, 1, 1), "doors", BYTEGRID_SIDE_RIGHT, BYTEGRID_TYPE_U8, &door, 1));
    OK(bytegrid_set_wall(tx, AT(0, 0), BYTEGRID_SIDE_LEFT, true));
    OK(bytegrid_set_wall(tx, AT(1, 0), BYTEGRID_SIDE_DOWN, true));
    commit(tx);
    bytegrid_view *view = snapshot(world);
    OK(bytegrid_read(view, AREA(0, 0, 2, 1), "doors", BYTEGRID_SIDE_LEFT, BYTEGRID_TYPE_U8, doors, 2));
    OK(bytegrid_read_walls(view, AREA(0, 0, 2, 2), walls, 4));
    ASSERT(memcmp(doors, "\1\11", 2) == 0 && memcmp(walls, "\10\4\0\1", 4) == 0);
    bytegrid_view_free(view);
}

static void scattered_values_are_set_together_or_not_at_all(bytegrid_world *world) {
    bytegrid_point cells[] = {{-900, 4}, {700, 2}, {INT32_MAX, 0}};
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_set_values(tx, cells, 2, "", ON_CELLS, BYTEGRID_TYPE_U8, "\1\2", 2));
    FAILS(bytegrid_set_values(tx, cells, 3, "", ON_CELLS, BYTEGRID_TYPE_U8, "\3\3\3", 3), INVALID, "2147483647");
    commit(tx);
    ASSERT(terrain(world, -900, 4) == BYTEGRID_TERRAIN_WATER && terrain(world, 700, 2) == BYTEGRID_TERRAIN_LAVA);
}

static void blocks_have_kinds_and_data(bytegrid_world *world) {
    bytegrid_transaction *tx = begin(world);
    bytegrid_view *view;
    bytegrid_block block = {.size = sizeof block};
    bytegrid_point origin;
    uint32_t id;
    char data[8];
    size_t count;
    OK(bytegrid_transaction_view(tx, &view));
    OK(bytegrid_declare_kind(tx, "sofa", ".##/##.", &id));
    OK(bytegrid_place_kind(tx, AT(10, 20), "sofa"));
    FAILS(bytegrid_place_kind(tx, AT(11, 20), "sofa"), CONFLICT, "");
    FAILS(bytegrid_place_kind(tx, AT(0, 0), "bed"), INVALID, "no kind named \"bed\"");
    OK(bytegrid_set_block_data(tx, AT(10, 21), "red", 3));
    OK(bytegrid_block_data(view, AT(12, 20), data, sizeof data, &count));
    ASSERT(count == 3 && memcmp(data, "red", 3) == 0);
    OK(bytegrid_data(view, AT(12, 20), data, sizeof data, &count));
    ASSERT(count == 0);
    OK(bytegrid_blocks_in(view, AREA(0, 21, 11, 1), &origin, 1, &count));
    OK(bytegrid_block_at(view, origin, &block));
    ASSERT(count == 1 && origin.x == 11 && block.origin.x == 11 && block.origin.y == 20);
    ASSERT(block.id == id && strcmp(block.kind, "sofa") == 0 && same_area(block.area, AREA(10, 20, 3, 2)));
    OK(bytegrid_remove_block(tx, origin));
    NONE(bytegrid_remove_block(tx, origin));
    NONE(bytegrid_block_at(view, origin, &block));
    bytegrid_view_free(view);
    bytegrid_transaction_free(tx);
}

static size_t changed_areas(const bytegrid_view *now, const bytegrid_view *before, bytegrid_selection selection) {
    bytegrid_changes *changes;
    bytegrid_area areas[8];
    size_t count;
    selection.size = sizeof selection;
    OK(bytegrid_changes_since(now, before, &selection, &changes));
    OK(bytegrid_changes_areas(changes, areas, 8, &count));
    bytegrid_changes_free(changes);
    return count;
}

static void changes_are_selected_undone_and_redone(bytegrid_world *world) {
    const char *ore = "ore";
    bytegrid_view *before = snapshot(world);
    bytegrid_transaction *tx = begin(world);
    bytegrid_changes *changes, *inverted;
    OK(bytegrid_fill(tx, AREA(0, 0, 1, 1), BYTEGRID_TERRAIN_LAVA));
    OK(bytegrid_add_layer(tx, "ore", BYTEGRID_TYPE_U8, NULL, false));
    OK(bytegrid_add_layer(tx, "oil", BYTEGRID_TYPE_U8, NULL, false));
    OK(bytegrid_fill_value(tx, AREA(500, 0, 1, 1), "ore", BYTEGRID_TYPE_U8, "\1"));
    OK(bytegrid_fill_value(tx, AREA(900, 0, 1, 1), "oil", BYTEGRID_TYPE_U8, "\1"));
    commit(tx);
    bytegrid_view *now = snapshot(world);
    ASSERT(changed_areas(now, before, (bytegrid_selection){0}) == 3);
    ASSERT(changed_areas(now, before, (bytegrid_selection){.area = &AREA(400, 0, 200, 1)}) == 1);
    ASSERT(changed_areas(now, before, (bytegrid_selection){.without = BYTEGRID_PART_LAYERS}) == 1);
    ASSERT(changed_areas(now, before, (bytegrid_selection){.without = BYTEGRID_PART_CELLS, .layers = &ore, .layer_count = 1}) == 1);
    ASSERT(changed_areas(now, before, (bytegrid_selection){.without = BYTEGRID_PART_CELLS, .layers = &ore, .layer_count = 0}) == 0);
    ASSERT(changed_areas(now, before, (bytegrid_selection){.without_layers = &ore, .without_layer_count = 1}) == 2);

    OK(bytegrid_changes_since(now, before, NULL, &changes));
    OK(bytegrid_changes_inverted(changes, &inverted));
    for (int undo = 1; undo >= 0; undo--) {
        tx = begin(world);
        OK(bytegrid_apply(tx, undo ? inverted : changes, false));
        commit(tx);
        ASSERT(terrain(world, 0, 0) == (undo ? BYTEGRID_TERRAIN_GRASS : BYTEGRID_TERRAIN_LAVA));
    }
    tx = begin(world);
    OK(bytegrid_fill(tx, AREA(0, 0, 1, 1), BYTEGRID_TERRAIN_ROCK));
    FAILS(bytegrid_apply(tx, inverted, false), CONFLICT, "(0, 0)");
    OK(bytegrid_apply(tx, inverted, true));
    commit(tx);
    ASSERT(terrain(world, 0, 0) == BYTEGRID_TERRAIN_GRASS);
    bytegrid_changes_free(inverted);
    bytegrid_changes_free(changes);
    bytegrid_view_free(before);
    bytegrid_view_free(now);
}

static void a_tag_can_be_restored(bytegrid_world *world) {
    bytegrid_revision dawn = {BYTEGRID_REVISION_TAG, 0, "dawn"};
    bytegrid_selection corner = {.size = sizeof corner, .area = &AREA(0, 0, 1, 1)};
    bytegrid_tag_info tag = {.size = sizeof tag};
    bytegrid_view *then;
    OK(bytegrid_tag(world, "dawn", false));
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_fill(tx, AREA(0, 0, 2, 1), BYTEGRID_TERRAIN_LAVA));
    commit(tx);
    bytegrid_view *now = snapshot(world);
    OK(bytegrid_tag_at(now, 0, &tag));
    NONE(bytegrid_tag_at(now, 1, &tag));
    ASSERT(strcmp(tag.name, "dawn") == 0 && tag.commit == 0);
    OK(bytegrid_as_of(now, &dawn, &then));
    tx = begin(world);
    OK(bytegrid_restore(tx, &corner, then));
    commit(tx);
    ASSERT(terrain(world, 0, 0) == BYTEGRID_TERRAIN_GRASS && terrain(world, 1, 0) == BYTEGRID_TERRAIN_LAVA);
    FAILS(bytegrid_tag(world, "dawn", false), INVALID, "already names");
    OK(bytegrid_tag(world, "dawn", true));
    bytegrid_view_free(then);
    OK(bytegrid_without_past(now, &then));
    NONE(bytegrid_tag_at(then, 0, &tag));
    OK(bytegrid_delete_tag(world, "dawn"));
    FAILS(bytegrid_delete_tag(world, "dawn"), INVALID, "dawn");
    bytegrid_view_free(now);
    bytegrid_view_free(then);
}

static void history_is_listed_and_read(bytegrid_world *world) {
    const char *heat = "heat";
    bytegrid_keep keep = {.size = sizeof keep, .max_size = 1 << 20, .except_layers = &heat, .except_layer_count = 1};
    bytegrid_revision first = {BYTEGRID_REVISION_COMMIT, 1, NULL};
    bytegrid_filter later = {.size = sizeof later, .since = &first};
    bytegrid_entry entry = {.size = sizeof entry};
    bytegrid_layer_info info = {.size = sizeof info};
    bytegrid_changes *changes;
    bytegrid_area area;
    bytegrid_view *then;
    bytegrid_log *log;
    size_t count;
    OK(bytegrid_keep_history(world, &keep));
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_add_layer(tx, heat, BYTEGRID_TYPE_F32, NULL, false));
    commit(tx);
    tx = begin(world);
    OK(bytegrid_set_note(tx, "placed lava"));
    OK(bytegrid_fill(tx, AREA(3, 4, 2, 1), BYTEGRID_TERRAIN_LAVA));
    commit(tx);

    bytegrid_view *now = snapshot(world);
    OK(bytegrid_log_open(now, &later, &log));
    OK(bytegrid_log_next(log, &entry, &changes));
    ASSERT(entry.commit == 2 && strcmp(entry.note, "placed lava") == 0 && strcmp(entry.author, "") == 0);
    ASSERT(llabs((long long)(entry.time / 1000000) - time(NULL)) < 3600);
    OK(bytegrid_changes_areas(changes, &area, 1, &count));
    ASSERT(same_area(area, AREA(3, 4, 2, 1)));
    bytegrid_changes_free(changes);
    NONE(bytegrid_log_next(log, &entry, &changes));
    bytegrid_log_free(log);

    later.until = &first;
    OK(bytegrid_log_open(now, &later, &log));
    NONE(bytegrid_log_next(log, &entry, NULL));
    bytegrid_log_free(log);

    OK(bytegrid_as_of(now, &(bytegrid_revision){BYTEGRID_REVISION_TIME, entry.time, NULL}, &then));
    ASSERT(terrain_in(then, 3, 4) == BYTEGRID_TERRAIN_LAVA);
    bytegrid_view_free(then);
    OK(bytegrid_as_of(now, &first, &then));
    ASSERT(terrain_in(then, 3, 4) == BYTEGRID_TERRAIN_GRASS);
    NONE(bytegrid_layer_at(then, 0, &info));
    OK(bytegrid_layer_left_out_at(then, 0, info.name));
    ASSERT(strcmp(info.name, heat) == 0);
    NONE(bytegrid_layer_left_out_at(then, 1, info.name));
    bytegrid_view_free(then);
    bytegrid_view_free(now);

    OK(bytegrid_forget_before(world, &first));
    now = snapshot(world);
    OK(bytegrid_oldest_commit(now, &entry.commit));
    ASSERT(entry.commit == 1);
    bytegrid_view_free(now);

    keep.none = true;
    FAILS(bytegrid_keep_history(world, &keep), INVALID, "no limits");
    OK(bytegrid_keep_history(world, &(bytegrid_keep){.size = sizeof keep, .none = true}));
    now = snapshot(world);
    FAILS(bytegrid_as_of(now, &first, &then), INVALID, "not kept");
    bytegrid_view_free(now);
}

// Returns the cost from one end of a corridor to the other, or -1.
static double cost_under(const bytegrid_view *view, bytegrid_rules rules) {
    bytegrid_searcher *searcher;
    bytegrid_point cells[8];
    size_t count, reached = 9;
    double cost = -1;
    rules.size = sizeof rules;
    rules.area = &AREA(0, 0, 4, 1);
    OK(bytegrid_searcher_new(view, &rules, &searcher));
    bytegrid_status status = bytegrid_route(searcher, view, AT(0, 0), &AT(3, 0), 1, cells, 8, &count, &cost, &reached);
    ASSERT(status == (count ? BYTEGRID_OK : BYTEGRID_NONE) && reached == (count ? 0 : 9));
    bytegrid_searcher_free(searcher);
    return cost;
}

static void an_imported_file_is_routed_by_the_rules(bytegrid_world *world) {
    const char *mud = "mud";
    const uint8_t swimming[4] = {1, 5, 0, 0}, anywhere[4] = {1, 1, 1, 1};
    bytegrid_import_options options = {.size = sizeof options, .at = {-1, 0}, .layer = mud};
    bytegrid_area area;
    FILE *file = fopen("mud.csv", "w");
    ASSERT(file && fputs("9,1,2,3,4\n", file) >= 0 && fclose(file) == 0);
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_import_file(tx, "mud.csv", &options, &area, NULL));
    ASSERT(same_area(area, AREA(-1, 0, 5, 1)));
    OK(bytegrid_fill(tx, AREA(1, 0, 1, 1), BYTEGRID_TERRAIN_WATER));
    commit(tx);
    bytegrid_view *view = snapshot(world);
    ASSERT(cost_under(view, (bytegrid_rules){0}) == -1);
    ASSERT(cost_under(view, (bytegrid_rules){.terrain = swimming}) == 7);
    ASSERT(cost_under(view, (bytegrid_rules){.terrain = swimming, .next_to = true}) == 6);
    ASSERT(cost_under(view, (bytegrid_rules){.terrain = anywhere, .cost = &mud, .cost_count = 1}) == 9);
    bytegrid_view_free(view);
}

static void metadata_is_selected_by_name(bytegrid_world *world) {
    const char *seed = "seed";
    bytegrid_selection only_seed = {.size = sizeof only_seed, .metadata = &seed, .metadata_count = 1};
    bytegrid_view *before = snapshot(world), *view;
    bytegrid_transaction *tx = begin(world);
    char byte;
    size_t length;
    OK(bytegrid_transaction_view(tx, &view));
    OK(bytegrid_set_metadata(tx, "seed", "7", 1));
    OK(bytegrid_set_metadata(tx, "title", "A", 1));
    OK(bytegrid_restore(tx, &only_seed, before));
    OK(bytegrid_metadata(view, "seed", &byte, 1, &length));
    ASSERT(length == 0);
    OK(bytegrid_metadata(view, "title", &byte, 1, &length));
    ASSERT(length == 1 && byte == 'A');
    bytegrid_view_free(view);
    bytegrid_view_free(before);
    bytegrid_transaction_free(tx);
}

static void a_name_with_a_nul_does_not_pass_for_another(bytegrid_world *world) {
    const char *map = "{\"type\":\"map\", \"orientation\":\"orthogonal\", \"width\":1, \"height\":1, \"tilewidth\":8,"
                      "\"tileheight\":8, \"tilesets\":[], \"layers\":[{\"type\":\"tilelayer\", \"width\":1,"
                      "\"height\":1, \"name\":\"roof\\u0000top\", \"data\":[0]}]}";
    bytegrid_layer_info info = {.size = sizeof info};
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_import_bytes(tx, map, strlen(map), NULL, NULL, NULL));
    commit(tx);
    bytegrid_view *view = snapshot(world);
    FAILS(bytegrid_layer_at(view, 0, &info), INVALID, "\"roof\\0top\" has a NUL");
    bytegrid_view_free(view);
}

static void bytes_and_backups_open_again(bytegrid_world *world) {
    bytegrid_options options = {.size = sizeof options, .transaction_budget = 1};
    bytegrid_world *copy, *second;
    bytegrid_bytes bytes;
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_fill(tx, AREA(3, 4, 1, 1), BYTEGRID_TERRAIN_ROCK));
    commit(tx);
    bytegrid_view *view = snapshot(world);
    OK(bytegrid_to_bytes(view, &bytes));
    FAILS(bytegrid_world_from_bytes("level", 5, NULL, &copy), FORMAT, "");
    OK(bytegrid_world_from_bytes(bytes.data, bytes.length, &options, &copy));
    bytegrid_bytes_free(&bytes);
    ASSERT(terrain(copy, 3, 4) == BYTEGRID_TERRAIN_ROCK);
    tx = begin(copy);
    FAILS(bytegrid_fill(tx, AREA(0, 0, 100, 1), BYTEGRID_TERRAIN_LAVA), LIMIT, "");
    bytegrid_transaction_free(tx);
    bytegrid_world_free(copy);

    OK(bytegrid_backup(view, "backup.bworld", false));
    FAILS(bytegrid_backup(view, "backup.bworld", false), ALREADY_EXISTS, "backup.bworld");
    OK(bytegrid_backup(view, "backup.bworld", true));
    FAILS(bytegrid_world_open("backup.bworld", BYTEGRID_MODE_CREATE, NULL, &copy), ALREADY_EXISTS, "");
    OK(bytegrid_world_open("backup.bworld", BYTEGRID_MODE_OPEN, NULL, &copy));
    FAILS(bytegrid_world_open("backup.bworld", BYTEGRID_MODE_OPEN, NULL, &second), IN_USE, "");
    ASSERT(terrain(copy, 3, 4) == BYTEGRID_TERRAIN_ROCK);
    bytegrid_world_free(copy);

    options = (bytegrid_options){.size = sizeof options, .bounds = &AREA(0, 0, 8, 8)};
    OK(bytegrid_world_open("backup.bworld", BYTEGRID_MODE_REPLACE, &options, &copy));
    ASSERT(terrain(copy, 3, 4) == BYTEGRID_TERRAIN_GRASS);
    tx = begin(copy);
    FAILS(bytegrid_fill(tx, AREA(8, 0, 1, 1), BYTEGRID_TERRAIN_LAVA), INVALID, "");
    bytegrid_transaction_free(tx);
    bytegrid_world_free(copy);
    bytegrid_view_free(view);
}

static uint64_t commit_in_file(const bytegrid_reader *reader) {
    bytegrid_view *view;
    uint64_t number;
    OK(bytegrid_reader_latest(reader, NULL, 0, &view));
    OK(bytegrid_commit_number(view, &number));
    bytegrid_view_free(view);
    return number;
}

static void *commit_lazily_and_sync(void *world) {
    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_fill(tx, AREA(0, 0, 1, 1), BYTEGRID_TERRAIN_LAVA));
    OK(bytegrid_commit(tx, BYTEGRID_COMMIT_LAZY, NULL));
    bytegrid_transaction_free(tx);
    OK(bytegrid_sync(world));
    FAILS(bytegrid_sync(NULL), NULL, "world");
    return NULL;
}

static void a_reader_follows_another_thread(void) {
    bytegrid_world *world;
    bytegrid_reader *reader;
    bytegrid_view *first, *next;
    pthread_t writer;
    OK(bytegrid_world_open("live.bworld", BYTEGRID_MODE_CREATE, NULL, &world));
    OK(bytegrid_reader_open("live.bworld", NULL, &reader));
    OK(bytegrid_reader_latest(reader, NULL, 0, &first));
    NONE(bytegrid_reader_latest(reader, first, 1, &next));
    FAILS(bytegrid_rollback(NULL), NULL, "transaction");
    ASSERT(pthread_create(&writer, NULL, commit_lazily_and_sync, world) == 0);
    OK(bytegrid_reader_latest(reader, first, 60000, &next));
    ASSERT(pthread_join(writer, NULL) == 0);
    ASSERT(strstr(bytegrid_last_error(), "transaction")); // each thread has its own message
    ASSERT(terrain_in(next, 0, 0) == BYTEGRID_TERRAIN_LAVA && commit_in_file(reader) == 1);

    bytegrid_transaction *tx = begin(world);
    OK(bytegrid_fill(tx, AREA(0, 0, 1, 1), BYTEGRID_TERRAIN_ROCK));
    OK(bytegrid_commit(tx, BYTEGRID_COMMIT_DEFERRED, NULL));
    ASSERT(commit_in_file(reader) == 2);
    OK(bytegrid_upkeep_error(world));
    bytegrid_transaction_free(tx);
    bytegrid_view_free(first);
    bytegrid_view_free(next);
    bytegrid_reader_free(reader);
    bytegrid_world_free(world);
}

int main(void) {
    void (*const tests[])(bytegrid_world *) = {
        every_type_keeps_its_bytes,
        neighbours_share_walls_and_edges,
        scattered_values_are_set_together_or_not_at_all,
        blocks_have_kinds_and_data,
        changes_are_selected_undone_and_redone,
        a_tag_can_be_restored,
        history_is_listed_and_read,
        an_imported_file_is_routed_by_the_rules,
        metadata_is_selected_by_name,
        a_name_with_a_nul_does_not_pass_for_another,
        bytes_and_backups_open_again,
    };
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        bytegrid_world *world;
        OK(bytegrid_world_new(NULL, &world));
        tests[i](world);
        bytegrid_world_free(world);
    }
    a_reader_follows_another_thread();
    ASSERT(atoi(bytegrid_library_version()) == BYTEGRID_MAJOR);
    return EXIT_SUCCESS;
}
