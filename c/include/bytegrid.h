// bytegrid: unbounded layered 2D worlds, in memory or in one crash-safe file.
// Licensed under MIT or Apache-2.0, at your choice.
//
// These rules hold for every function, unless its comment says otherwise.
//
// Errors. A call that can fail returns a bytegrid_status, which is negative for an error, and leaves a
// message for bytegrid_last_error. An edit that fails has changed nothing.
//
// Pointers. NULL is an error, except for a pointer that is called optional, and for an array or a buffer
// whose length is 0. Text is UTF-8 and ends with a NUL, and so do paths, on every system.
//
// Ownership. The library keeps no pointer that it is given, and buffers are the caller's. A handle that
// a call gives out is the caller's to free, once, and is NULL unless the call returned BYTEGRID_OK.
// Handles may be freed in any order.
//
// Threads. Any thread may use any handle, and several may do so at once. But no other call may be
// using a handle when it is freed.
//
// Structs. One that starts with `size` may gain fields. Set `size` to its sizeof, and the rest to zero
// for the defaults. The other structs will never change.

#ifndef BYTEGRID_H
#define BYTEGRID_H

// cbindgen wrote this file from c/src. Change that, and run `.ci/c --update`.
#define BYTEGRID_MAJOR 2
#define BYTEGRID_MINOR 0
#define BYTEGRID_PATCH 0


#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended: BYTEGRID_OK, BYTEGRID_NONE or a negative BYTEGRID_ERROR_ code. Later releases may
// add errors.
enum bytegrid_status
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
    // The call succeeded.
    BYTEGRID_OK = 0,
    // Nothing failed, but there is nothing to give. Only a function whose comment says so returns this.
    BYTEGRID_NONE = 1,
    // A pointer is NULL that must not be.
    BYTEGRID_ERROR_NULL = -1,
    // A buffer is too short. Nothing was written to it.
    BYTEGRID_ERROR_SHORT_BUFFER = -2,
    // The layer holds another type.
    BYTEGRID_ERROR_WRONG_TYPE = -3,
    // A text is not UTF-8.
    BYTEGRID_ERROR_NOT_UTF8 = -4,
    // The call cannot be made now: the transaction is finished, another is open, or the world is closed.
    BYTEGRID_ERROR_STATE = -5,
    // An argument makes no sense, such as a cell that is out of bounds.
    BYTEGRID_ERROR_INVALID = -6,
    // The world has no layer of that name.
    BYTEGRID_ERROR_NO_SUCH_LAYER = -7,
    // A block is in the way, or changes do not fit what is there.
    BYTEGRID_ERROR_CONFLICT = -8,
    // An earlier update was lost. Send the replica's version again.
    BYTEGRID_ERROR_UPDATE_GAP = -9,
    // The replica is no copy of this primary. Start it again from a new world.
    BYTEGRID_ERROR_DIVERGED = -10,
    // A file or a text is not in the right format.
    BYTEGRID_ERROR_FORMAT = -11,
    // Stored bytes are not as they were written.
    BYTEGRID_ERROR_DAMAGED = -12,
    // The call would pass a limit or a budget.
    BYTEGRID_ERROR_LIMIT = -13,
    // Memory could not be allocated.
    BYTEGRID_ERROR_OUT_OF_MEMORY = -14,
    // There is already a file where a new one was to go.
    BYTEGRID_ERROR_ALREADY_EXISTS = -15,
    // The file has another writer.
    BYTEGRID_ERROR_IN_USE = -16,
    // The operating system refused something.
    BYTEGRID_ERROR_IO = -17,
    // The library has a bug, and panicked. A transaction that the call was using is rolled back.
    BYTEGRID_ERROR_INTERNAL = -18,
    // A write failed in a way that leaves the file's state unknown. Close the world, and open it again.
    BYTEGRID_ERROR_POISONED = -19,
    // The world was closed with every commit stored, but its file could not be made smaller.
    BYTEGRID_ERROR_NOT_COMPACTED = -20,
};
#ifndef __cplusplus
typedef int32_t bytegrid_status;
#endif // __cplusplus

// The old and the new values of all that differs between two views. They never change.
typedef struct bytegrid_changes bytegrid_changes;

// The commits of a history that have not been read yet, newest first. Use one from one thread at a time.
typedef struct bytegrid_log bytegrid_log;

// Reads a file beside its writer, which may be in any process.
typedef struct bytegrid_reader bytegrid_reader;

// Finds routes under one set of rules, and keeps what it learns about tiles that do not change. Calls on
// one searcher take turns, so give each thread its own.
typedef struct bytegrid_searcher bytegrid_searcher;

// Edits that take effect together or not at all. Calls on one transaction from several threads take turns.
typedef struct bytegrid_transaction bytegrid_transaction;

// What is read: a snapshot, or an open transaction. A parameter that is named `snapshot` or `earlier`
// takes only the first.
//
// A snapshot is a world as of one commit. It never changes, outlives its world, and waits for no writer.
typedef struct bytegrid_view bytegrid_view;

// A world, in memory or in a file, and its one writer.
typedef struct bytegrid_world bytegrid_world;

// A cell. x grows to the right and y downwards, each from -2^30 to 2^30 - 1.
typedef struct bytegrid_point {
    int32_t x;
    int32_t y;
} bytegrid_point;

// A rectangle of cells, by its top-left cell and its size. Its values are always in reading order.
typedef struct bytegrid_area {
    int32_t x;
    int32_t y;
    uint32_t width;
    uint32_t height;
} bytegrid_area;

// What a block is, and where.
typedef struct bytegrid_block {
    // The sizeof this struct, which the caller sets.
    size_t size;
    // The name of its kind, or "" if its id has none.
    char kind[256];
    // Its id, from 1 to 127.
    uint32_t id;
    // Its first cell in reading order.
    struct bytegrid_point origin;
    // The smallest area that holds it.
    struct bytegrid_area area;
} bytegrid_block;

// One of the BYTEGRID_TERRAIN_ constants.
typedef uint32_t bytegrid_terrain;

// One of the BYTEGRID_SIDE_ constants.
typedef uint32_t bytegrid_side;

// Any of the BYTEGRID_PART_ constants, joined with `|`.
typedef uint32_t bytegrid_parts;

// Which parts of a world are meant. It is always optional, and by default is the whole world.
typedef struct bytegrid_selection {
    // The sizeof this struct.
    size_t size;
    // Optional: only what is in this area or touches it, and no metadata but that named in `metadata`.
    const struct bytegrid_area *area;
    // The parts to leave out.
    bytegrid_parts without;
    // Optional: the names of the only layers to take in. NULL means all, and an empty list means none.
    const char *const *layers;
    // The length of `layers`.
    size_t layer_count;
    // The names of layers to leave out.
    const char *const *without_layers;
    // The length of `without_layers`.
    size_t without_layer_count;
    // Optional: the names of the only metadata to take in.
    const char *const *metadata;
    // The length of `metadata`.
    size_t metadata_count;
} bytegrid_selection;

// How much history a world keeps. With all its fields zero, that is all of it.
typedef struct bytegrid_keep {
    // The sizeof this struct.
    size_t size;
    // Whether to keep none, and to drop what there is. The other fields must then be zero.
    bool none;
    // The age at which commits expire.
    uint64_t seconds;
    // The bytes of history past which the oldest commits expire.
    uint64_t max_size;
    // The names of layers that are kept only at tags.
    const char *const *except_layers;
    // The length of `except_layers`.
    size_t except_layer_count;
} bytegrid_keep;

// One of the BYTEGRID_REVISION_ constants.
typedef uint32_t bytegrid_revision_kind;

// Names a commit.
typedef struct bytegrid_revision {
    // Which of the other fields is used, and how.
    bytegrid_revision_kind kind;
    // A commit's number, or a time.
    uint64_t number;
    // A tag's name.
    const char *tag;
} bytegrid_revision;

// Which commits of the history are meant. It is always optional, and so is each pointer in it.
typedef struct bytegrid_filter {
    // The sizeof this struct.
    size_t size;
    // Only the commits that changed these parts, and only their changes to them.
    const struct bytegrid_selection *selection;
    // Only this author's commits.
    const char *author;
    // Only the commits after this commit or tag, or from this time on.
    const struct bytegrid_revision *since;
    // Only the commits up to this commit, tag or time.
    const struct bytegrid_revision *until;
} bytegrid_filter;

// One commit of the history.
typedef struct bytegrid_entry {
    // The sizeof this struct, which the caller sets.
    size_t size;
    // Its number.
    uint64_t commit;
    // Its time, in microseconds since the start of 1970 in UTC.
    uint64_t time;
    // Its author, or "".
    char author[256];
    // Its note, or "". The text is the log's, and lasts until the next call on that log.
    const char *note;
} bytegrid_entry;

// How a level is imported. Zero or NULL gives each field its default.
typedef struct bytegrid_import_options {
    // The sizeof this struct.
    size_t size;
    // Where the level's cell (0, 0) goes.
    struct bytegrid_point at;
    // The format's name, as the command's --format takes it. By default the content tells.
    const char *format;
    // The layer that a CSV or PNG file fills: "values" by default.
    const char *layer;
    // Which level of an LDtk project or an LBreakout set, counting from 1.
    uint32_t level;
    // Whether a world that has no bounds gets those of the level.
    bool set_bounds;
} bytegrid_import_options;

// Bytes that the library allocated. Free them with bytegrid_bytes_free, and change neither field.
typedef struct bytegrid_bytes {
    // The bytes, and after them a NUL, so that text can be printed. It is NULL after a failure.
    uint8_t *data;
    // How many there are, without that NUL.
    size_t length;
} bytegrid_bytes;

// One of the BYTEGRID_TYPE_ constants.
typedef uint32_t bytegrid_type;

// What a layer is.
typedef struct bytegrid_layer_info {
    // The sizeof this struct, which the caller sets.
    size_t size;
    // Its name.
    char name[256];
    // The type of its values.
    bytegrid_type value_type;
    // Whether it has a value on each edge between cells, instead of on each cell.
    bool edges;
} bytegrid_layer_info;

// A commit that a world keeps whole, by name.
typedef struct bytegrid_tag_info {
    // The sizeof this struct, which the caller sets.
    size_t size;
    // The tag's name.
    char name[256];
    // The commit's number.
    uint64_t commit;
} bytegrid_tag_info;

// The choices for a world. Zero or NULL gives each its default.
typedef struct bytegrid_options {
    // The sizeof this struct.
    size_t size;
    // The bounds of a new world, which has none by default. A world that exists keeps its own.
    const struct bytegrid_area *bounds;
    // The bytes of memory for tiles that were read from a file: 256 MiB by default.
    size_t cache;
    // The most bytes of tiles and data that one transaction may change: 256 MiB by default.
    size_t transaction_budget;
} bytegrid_options;

// Where a route may go, and what it costs. Zero or NULL gives each field its default.
typedef struct bytegrid_rules {
    // The sizeof this struct.
    size_t size;
    // Whether to step in eight directions, without cutting corners.
    bool diagonal;
    // Whether blocks may be crossed.
    bool through_blocks;
    // Whether to end beside a goal, or beside the block that covers it.
    bool next_to;
    // The side of the square that moves: 1 by default.
    uint32_t width;
    // Four costs, one for each terrain, where 0 bars it. By default only grass can be entered.
    const uint8_t *terrain;
    // Where not to go. Each is a layer that is not zero there, a flag's name, or a test such as "heat>65".
    const char *const *avoid;
    // The length of `avoid`.
    size_t avoid_count;
    // The layers whose values are the cost of a step.
    const char *const *cost;
    // The length of `cost`.
    size_t cost_count;
    // The area that routes stay in.
    const struct bytegrid_area *area;
    // The most cells that one search may visit before it returns BYTEGRID_ERROR_LIMIT.
    uint64_t budget;
} bytegrid_rules;

// One of the BYTEGRID_COMMIT_ constants.
typedef uint32_t bytegrid_commit_kind;

// One of the BYTEGRID_MODE_ constants.
typedef uint32_t bytegrid_mode;

// The terrain of blank ground.
#define BYTEGRID_TERRAIN_GRASS 0

// Water.
#define BYTEGRID_TERRAIN_WATER 1

// Lava.
#define BYTEGRID_TERRAIN_LAVA 2

// Rock.
#define BYTEGRID_TERRAIN_ROCK 3

// Towards smaller y.
#define BYTEGRID_SIDE_UP 0

// Towards larger x.
#define BYTEGRID_SIDE_RIGHT 1

// Towards larger y.
#define BYTEGRID_SIDE_DOWN 2

// Towards smaller x.
#define BYTEGRID_SIDE_LEFT 3

// The cell itself. Give this for every layer but an edge layer.
#define BYTEGRID_SIDE_NONE 4

// One byte, which is 0 or 1.
#define BYTEGRID_TYPE_BOOL 0

// uint8_t
#define BYTEGRID_TYPE_U8 1

// uint16_t
#define BYTEGRID_TYPE_U16 2

// uint32_t
#define BYTEGRID_TYPE_U32 3

// uint64_t
#define BYTEGRID_TYPE_U64 4

// int8_t
#define BYTEGRID_TYPE_I8 5

// int16_t
#define BYTEGRID_TYPE_I16 6

// int32_t
#define BYTEGRID_TYPE_I32 7

// int64_t
#define BYTEGRID_TYPE_I64 8

// float
#define BYTEGRID_TYPE_F32 9

// double
#define BYTEGRID_TYPE_F64 10

// One byte, from BYTEGRID_SIDE_UP to BYTEGRID_SIDE_LEFT.
#define BYTEGRID_TYPE_SIDE 11

// The commit whose number is `number`.
#define BYTEGRID_REVISION_COMMIT 0

// The commit that has the tag `tag`.
#define BYTEGRID_REVISION_TAG 1

// The last commit that was made by the time `number`, in microseconds since the start of 1970 in UTC.
#define BYTEGRID_REVISION_TIME 2

// Terrain, flags and walls.
#define BYTEGRID_PART_CELLS 1

// Blocks and their kinds.
#define BYTEGRID_PART_BLOCKS 2

// The data on blocks.
#define BYTEGRID_PART_BLOCK_DATA 4

// The data on cells.
#define BYTEGRID_PART_DATA 8

// Every layer and edge layer.
#define BYTEGRID_PART_LAYERS 16

// All metadata.
#define BYTEGRID_PART_METADATA 32

// The commit returns once it would survive a power cut.
#define BYTEGRID_COMMIT_DURABLE 0

// The commit returns once it would survive the end of the process, and is durable within a second.
#define BYTEGRID_COMMIT_DEFERRED 1

// The commit returns once this process can read it, and is saved within five seconds.
#define BYTEGRID_COMMIT_LAZY 2

// The file must exist.
#define BYTEGRID_MODE_OPEN 0

// The file must not exist, and is made.
#define BYTEGRID_MODE_CREATE 1

// The file is made if it does not exist.
#define BYTEGRID_MODE_OPEN_OR_CREATE 2

// An empty world takes the place of any file that exists.
#define BYTEGRID_MODE_REPLACE 3

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Adds a kind of block to the world's catalog. `shape` is rows of `#` for a cell and `.` for a gap, such as
// "##./.##". `id` is optional, and gets the id of its blocks.
bytegrid_status bytegrid_declare_kind(struct bytegrid_transaction *transaction,
                                      const char *name,
                                      const char *shape,
                                      uint32_t *id);

// Places a block of the kind with this name. If another is in the way, it returns BYTEGRID_ERROR_CONFLICT.
bytegrid_status bytegrid_place_kind(struct bytegrid_transaction *transaction,
                                    struct bytegrid_point top_left,
                                    const char *kind);

// Removes the block that covers `cell`, with its data. If there is none, it returns BYTEGRID_NONE.
bytegrid_status bytegrid_remove_block(struct bytegrid_transaction *transaction, struct bytegrid_point cell);

// Describes the block that covers `cell`. If there is none, it returns BYTEGRID_NONE.
bytegrid_status bytegrid_block_at(const struct bytegrid_view *view,
                                  struct bytegrid_point cell,
                                  struct bytegrid_block *block);

// Copies the origin of each block that touches `area` to `origins`, which has room for `capacity`. `count`
// gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER.
bytegrid_status bytegrid_blocks_in(const struct bytegrid_view *view,
                                   struct bytegrid_area area,
                                   struct bytegrid_point *origins,
                                   size_t capacity,
                                   size_t *count);

// Sets the terrain of every cell in `area`, and keeps their walls and flags.
bytegrid_status bytegrid_fill(struct bytegrid_transaction *transaction,
                              struct bytegrid_area area,
                              bytegrid_terrain terrain);

// Builds or removes the wall on one side of a cell, which its neighbour shares.
bytegrid_status bytegrid_set_wall(struct bytegrid_transaction *transaction,
                                  struct bytegrid_point cell,
                                  bytegrid_side side,
                                  bool on);

// Copies one byte for each cell of `area` to `walls`, which has room for `capacity`. The bit `1 << side` is
// set for each side of the cell that has a wall.
bytegrid_status bytegrid_read_walls(const struct bytegrid_view *view,
                                    struct bytegrid_area area,
                                    uint8_t *walls,
                                    size_t capacity);

// Gives what has changed from `earlier` to `view`, in the time that the selected parts differ by. Free the
// changes with bytegrid_changes_free.
bytegrid_status bytegrid_changes_since(const struct bytegrid_view *view,
                                       const struct bytegrid_view *earlier,
                                       const struct bytegrid_selection *selection,
                                       struct bytegrid_changes **changes);

// Copies areas that between them cover every changed cell to `areas`, which has room for `capacity`.
// `count` gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER.
bytegrid_status bytegrid_changes_areas(const struct bytegrid_changes *changes,
                                       struct bytegrid_area *areas,
                                       size_t capacity,
                                       size_t *count);

// Gives the changes that undo these. Free them with bytegrid_changes_free.
bytegrid_status bytegrid_changes_inverted(const struct bytegrid_changes *changes,
                                          struct bytegrid_changes **inverted);

// Makes the changes. If something that they change is not as they expect, it returns
// BYTEGRID_ERROR_CONFLICT, or with `force` overwrites it. Other edits do not stop it.
bytegrid_status bytegrid_apply(struct bytegrid_transaction *transaction,
                               const struct bytegrid_changes *changes,
                               bool force);

// Frees changes. NULL is allowed.
void bytegrid_changes_free(struct bytegrid_changes *changes);

// Copies a cell's data to `data`, which has room for `capacity` bytes. `length` gets how many there are,
// also with BYTEGRID_ERROR_SHORT_BUFFER. It is 0 if the cell has none.
bytegrid_status bytegrid_data(const struct bytegrid_view *view,
                              struct bytegrid_point cell,
                              void *data,
                              size_t capacity,
                              size_t *length);

// Sets a cell's data, of up to 1 MiB. A `size` of 0 removes it.
bytegrid_status bytegrid_set_data(struct bytegrid_transaction *transaction,
                                  struct bytegrid_point cell,
                                  const void *data,
                                  size_t size);

// Like bytegrid_data, for the data of the block that covers `cell`.
bytegrid_status bytegrid_block_data(const struct bytegrid_view *view,
                                    struct bytegrid_point cell,
                                    void *data,
                                    size_t capacity,
                                    size_t *length);

// Sets the data of the block that covers `cell`, of up to 1 MiB. A `size` of 0 removes it.
bytegrid_status bytegrid_set_block_data(struct bytegrid_transaction *transaction,
                                        struct bytegrid_point cell,
                                        const void *data,
                                        size_t size);

// Like bytegrid_data, for the world's metadata of this name.
bytegrid_status bytegrid_metadata(const struct bytegrid_view *view,
                                  const char *name,
                                  void *data,
                                  size_t capacity,
                                  size_t *length);

// Sets the world's metadata of this name, of up to 64 MiB. A `size` of 0 removes it.
bytegrid_status bytegrid_set_metadata(struct bytegrid_transaction *transaction,
                                      const char *name,
                                      const void *data,
                                      size_t size);

// Sets how much history the world keeps, durably. A new world keeps none. `keep` is optional, and by
// default keeps all. No transaction may be open.
bytegrid_status bytegrid_keep_history(struct bytegrid_world *world, const struct bytegrid_keep *keep);

// Erases the commits before this one from the file, now. Tags stay. No transaction may be open.
bytegrid_status bytegrid_forget_before(struct bytegrid_world *world,
                                       const struct bytegrid_revision *revision);

// Gives the oldest commit that the snapshot's history can read, which is its own if it keeps none.
bytegrid_status bytegrid_oldest_commit(const struct bytegrid_view *snapshot, uint64_t *commit);

// Says who makes this commit, in up to 255 bytes, for the history.
bytegrid_status bytegrid_set_author(struct bytegrid_transaction *transaction, const char *author);

// Gives this commit a note of up to 65,535 bytes, for the history.
bytegrid_status bytegrid_set_note(struct bytegrid_transaction *transaction, const char *note);

// Starts to list the snapshot's history, which is read as it is needed. Free the log with bytegrid_log_free.
bytegrid_status bytegrid_log_open(const struct bytegrid_view *snapshot,
                                  const struct bytegrid_filter *filter,
                                  struct bytegrid_log **log);

// Describes the next older commit. After the oldest, it returns BYTEGRID_NONE.
//
// `changes` is optional, and gets what the commit changed. Free them with bytegrid_changes_free.
bytegrid_status bytegrid_log_next(struct bytegrid_log *log,
                                  struct bytegrid_entry *entry,
                                  struct bytegrid_changes **changes);

// Frees a log. NULL is allowed.
void bytegrid_log_free(struct bytegrid_log *log);

// Takes back the commits that the filter chooses in the snapshot's history, which with no filter is all
// of them. What other commits have changed since stays. `skipped` is optional, and gets how many things did.
bytegrid_status bytegrid_revert(struct bytegrid_transaction *transaction,
                                const struct bytegrid_view *snapshot,
                                const struct bytegrid_filter *filter,
                                size_t *skipped);

// Reads a level into the world: a Tiled map, an LDtk project, CSV, PNG or any other format that the
// command imports.
//
// The last three arguments are optional. `area` gets the area round the level. `notes` gets a line of text
// for each thing that was left out, and must be freed with bytegrid_bytes_free.
bytegrid_status bytegrid_import_file(struct bytegrid_transaction *transaction,
                                     const char *path,
                                     const struct bytegrid_import_options *options,
                                     struct bytegrid_area *area,
                                     struct bytegrid_bytes *notes);

// Like bytegrid_import_file, for a level that an engine has in memory. It cannot name other files.
bytegrid_status bytegrid_import_bytes(struct bytegrid_transaction *transaction,
                                      const void *bytes,
                                      size_t size,
                                      const struct bytegrid_import_options *options,
                                      struct bytegrid_area *area,
                                      struct bytegrid_bytes *notes);

// Adds a layer, or with `edges` an edge layer. `blank` points to the one value of that type which it
// has wherever none was written. It is optional, and zero by default.
bytegrid_status bytegrid_add_layer(struct bytegrid_transaction *transaction,
                                   const char *name,
                                   bytegrid_type value_type,
                                   const void *blank,
                                   bool edges);

// Removes a layer or an edge layer, with all its values.
bytegrid_status bytegrid_remove_layer(struct bytegrid_transaction *transaction, const char *name);

// Describes the layer at `index`, counting from 0. Past the last, it returns BYTEGRID_NONE.
bytegrid_status bytegrid_layer_at(const struct bytegrid_view *view,
                                  size_t index,
                                  struct bytegrid_layer_info *info);

// Frees the bytes, and empties the struct. NULL and an empty struct are allowed.
void bytegrid_bytes_free(struct bytegrid_bytes *bytes);

// Keeps the last commit whole, durably, under a name that does not look like a number or a time. With
// `replace`, a name that is in use moves to that commit, in one step. No transaction may be open.
bytegrid_status bytegrid_tag(struct bytegrid_world *world, const char *name, bool replace);

// Deletes a tag. No transaction may be open.
bytegrid_status bytegrid_delete_tag(struct bytegrid_world *world, const char *name);

// Describes the tag at `index`, counting from 0, oldest first. Past the last, it returns BYTEGRID_NONE.
bytegrid_status bytegrid_tag_at(const struct bytegrid_view *snapshot,
                                size_t index,
                                struct bytegrid_tag_info *info);

// Gives the world as of a commit that it has kept, as an ordinary snapshot. Free it with bytegrid_view_free.
bytegrid_status bytegrid_as_of(const struct bytegrid_view *snapshot,
                               const struct bytegrid_revision *revision,
                               struct bytegrid_view **past);

// Gives the same commit with no history and no tags, so that a backup or the bytes of it have none. Free it
// with bytegrid_view_free.
bytegrid_status bytegrid_without_past(const struct bytegrid_view *snapshot, struct bytegrid_view **present);

// Copies the name of a layer that a past snapshot lacks, because it is left out of history, to `name`, which
// has room for 256 bytes. `index` counts those layers from 0. Past the last, it returns BYTEGRID_NONE.
bytegrid_status bytegrid_layer_left_out_at(const struct bytegrid_view *snapshot, size_t index, char *name);

// Makes the selected parts as they were in `earlier`, whatever has happened to them since. A layer that is
// left out of history is skipped, unless `earlier` is a tag: bytegrid_layer_left_out_at names those.
bytegrid_status bytegrid_restore(struct bytegrid_transaction *transaction,
                                 const struct bytegrid_selection *selection,
                                 const struct bytegrid_view *earlier);

// Opens a .bworld file to read. `options` is optional, and only its `cache` matters here. Free the reader
// with bytegrid_reader_free.
bytegrid_status bytegrid_reader_open(const char *path,
                                     const struct bytegrid_options *options,
                                     struct bytegrid_reader **reader);

// Gives the file's latest commit. Free the snapshot with bytegrid_view_free.
//
// `earlier` is optional. With it, the call blocks until there is another commit than that one, and
// returns BYTEGRID_NONE if none has come after `milliseconds`.
bytegrid_status bytegrid_reader_latest(const struct bytegrid_reader *reader,
                                       const struct bytegrid_view *earlier,
                                       uint32_t milliseconds,
                                       struct bytegrid_view **snapshot);

// Frees a reader. Its snapshots go on working. NULL is allowed.
void bytegrid_reader_free(struct bytegrid_reader *reader);

// Makes a searcher. `rules` is optional, and the names in it are looked up in `view`. The searcher serves
// later views too. Free it with bytegrid_searcher_free.
bytegrid_status bytegrid_searcher_new(const struct bytegrid_view *view,
                                      const struct bytegrid_rules *rules,
                                      struct bytegrid_searcher **searcher);

// Finds the cheapest route from `start` to any of the goals. If there is none, it returns BYTEGRID_NONE.
//
// The route's cells, with both ends, go to `cells`, which has room for `capacity`. `count` gets how many
// there are, also with BYTEGRID_ERROR_SHORT_BUFFER. `cost` is optional. So is `reached`, which gets the index
// of the goal that the route came to.
bytegrid_status bytegrid_route(struct bytegrid_searcher *searcher,
                               const struct bytegrid_view *view,
                               struct bytegrid_point start,
                               const struct bytegrid_point *goals,
                               size_t goal_count,
                               struct bytegrid_point *cells,
                               size_t capacity,
                               size_t *count,
                               double *cost,
                               size_t *reached);

// Frees a searcher. NULL is allowed.
void bytegrid_searcher_free(struct bytegrid_searcher *searcher);

// Returns the version of the library that is loaded, such as "2.0.0". The text lasts for ever.
const char *bytegrid_library_version(void);

// Returns the message of the calling thread's last error, or "" if it has had none.
//
// The text is the library's. It lasts until the next call that fails on this thread, or the thread's end.
const char *bytegrid_last_error(void);

// Starts a transaction. A world has one at a time: while one is open, this returns BYTEGRID_ERROR_STATE
// on any thread, and does not wait. Free it with bytegrid_transaction_free, also after it has finished.
bytegrid_status bytegrid_begin(struct bytegrid_world *world, struct bytegrid_transaction **transaction);

// Finishes the transaction, and makes its edits the world's next commit. If that fails, they are rolled
// back. `commit` is optional, and gets the commit's number, which stays as it was if nothing was written.
bytegrid_status bytegrid_commit(struct bytegrid_transaction *transaction,
                                bytegrid_commit_kind kind,
                                uint64_t *commit);

// Finishes the transaction, and discards its edits. The handle must still be freed.
bytegrid_status bytegrid_rollback(struct bytegrid_transaction *transaction);

// Rolls the transaction back if it is open, and frees its handle. NULL is allowed.
void bytegrid_transaction_free(struct bytegrid_transaction *transaction);

// Copies what a replica sends to its primary to `version`, which has room for `capacity` bytes. `length`
// gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER. A replica starts as a new world.
bytegrid_status bytegrid_replica_version(const struct bytegrid_view *snapshot,
                                         void *version,
                                         size_t capacity,
                                         size_t *length);

// Copies what brings a replica from `version` to the selected parts of `snapshot` to `update`, which has
// room for `capacity` bytes. `length` gets how many there are, also with BYTEGRID_ERROR_SHORT_BUFFER.
// Keep the buffer for the next update, since a call that finds it short has done all the work.
bytegrid_status bytegrid_update_since(const struct bytegrid_view *snapshot,
                                      const void *version,
                                      size_t version_size,
                                      const struct bytegrid_selection *selection,
                                      void *update,
                                      size_t capacity,
                                      size_t *length);

// Commits an update to a replica, which may have no open transaction. If the update is repeated or late,
// it changes nothing and returns BYTEGRID_NONE.
bytegrid_status bytegrid_apply_update(struct bytegrid_world *world, const void *update, size_t size);

// Copies one value for each cell of `area` to `values`, which has room for `capacity` bytes.
//
// `value_type` must be the layer's. `side` chooses an edge of each cell in an edge layer, and is
// BYTEGRID_SIDE_NONE in any other. The layer "" is the cells themselves, as BYTEGRID_TYPE_U8: the terrain
// is in bits 0 and 1, the right wall in bit 2, the lower wall in bit 3, and four flags in the rest.
bytegrid_status bytegrid_read(const struct bytegrid_view *view,
                              struct bytegrid_area area,
                              const char *layer,
                              bytegrid_side side,
                              bytegrid_type value_type,
                              void *values,
                              size_t capacity);

// Writes one value to each cell of `area`. `values` has `size` bytes, and the other arguments are those of
// bytegrid_read.
bytegrid_status bytegrid_write(struct bytegrid_transaction *transaction,
                               struct bytegrid_area area,
                               const char *layer,
                               bytegrid_side side,
                               bytegrid_type value_type,
                               const void *values,
                               size_t size);

// Writes one value to each of `count` cells, which may lie anywhere. For single cells this is quicker
// than bytegrid_write, whose other arguments it shares.
bytegrid_status bytegrid_set_values(struct bytegrid_transaction *transaction,
                                    const struct bytegrid_point *cells,
                                    size_t count,
                                    const char *layer,
                                    bytegrid_side side,
                                    bytegrid_type value_type,
                                    const void *values,
                                    size_t size);

// Gives the one value at `value` to every cell of `area`, or in an edge layer to all their edges. A wide
// fill costs only as much as its outline.
bytegrid_status bytegrid_fill_value(struct bytegrid_transaction *transaction,
                                    struct bytegrid_area area,
                                    const char *layer,
                                    bytegrid_type value_type,
                                    const void *value);

// Gives the world as of its last commit. This copies nothing, and does not wait for an open transaction.
// Free the snapshot with bytegrid_view_free: until then it holds the tiles that later commits replace.
bytegrid_status bytegrid_snapshot(const struct bytegrid_world *world, struct bytegrid_view **snapshot);

// Gives a view that reads the transaction, with all its edits up to each read. Once the transaction has
// finished, reads return BYTEGRID_ERROR_STATE. Free the view with bytegrid_view_free.
bytegrid_status bytegrid_transaction_view(const struct bytegrid_transaction *transaction,
                                          struct bytegrid_view **view);

// Frees a view. NULL is allowed.
void bytegrid_view_free(struct bytegrid_view *view);

// Gives the number of the snapshot's commit. A new world's is 0.
bytegrid_status bytegrid_commit_number(const struct bytegrid_view *snapshot, uint64_t *commit);

// Gives the smallest area that holds all that is not blank, which is empty for a blank world.
bytegrid_status bytegrid_extent(const struct bytegrid_view *view, struct bytegrid_area *extent);

// Gives the bytes of a .bworld file that holds the snapshot, with its history and tags. Free them with
// bytegrid_bytes_free.
bytegrid_status bytegrid_to_bytes(const struct bytegrid_view *snapshot, struct bytegrid_bytes *bytes);

// Saves the snapshot, with its history and tags, as a .bworld file, which appears whole and durable or not
// at all. A file that exists is an error, unless `replace` is true. The world's writer may go on meanwhile.
bytegrid_status bytegrid_backup(const struct bytegrid_view *snapshot, const char *path, bool replace);

// Makes an empty world in memory. `options` is optional. Free the world with bytegrid_world_free.
bytegrid_status bytegrid_world_new(const struct bytegrid_options *options, struct bytegrid_world **world);

// Opens or makes a .bworld file, as its one writer. One that a crash left behind is brought to its last
// commit. `options` is optional.
//
// Free the world with bytegrid_world_free. Until then, a thread of its own keeps the file small.
bytegrid_status bytegrid_world_open(const char *path,
                                    bytegrid_mode mode,
                                    const struct bytegrid_options *options,
                                    struct bytegrid_world **world);

// Makes a world in memory from the bytes of a .bworld file, and checks them all. `options` is optional.
// Free the world with bytegrid_world_free.
bytegrid_status bytegrid_world_from_bytes(const void *bytes,
                                          size_t size,
                                          const struct bytegrid_options *options,
                                          struct bytegrid_world **world);

// Waits until all the commits so far are durable. It does not wait for an open transaction, and all the
// threads that call it together share one sync.
bytegrid_status bytegrid_sync(const struct bytegrid_world *world);

// Returns the oldest failure of the world's own thread that has not been reported, such as a full disk.
// No transaction may be open.
bytegrid_status bytegrid_upkeep_error(const struct bytegrid_world *world);

// Rolls back any open transaction, makes every commit durable, and lets go of the file, even if it fails.
// Closing again does nothing. The handle must still be freed, and snapshots go on working.
bytegrid_status bytegrid_world_close(struct bytegrid_world *world);

// Closes the world if it is open, without reporting a failure, and frees its handle. NULL is allowed.
void bytegrid_world_free(struct bytegrid_world *world);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BYTEGRID_H */
