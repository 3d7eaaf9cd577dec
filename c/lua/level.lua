-- Saves a level, opens it again, and rolls it back to a tag. Its one argument is the path of bytegrid.h.

local ffi = require("ffi")
local lib, check, new = require("bytegrid")(assert(io.open(arg[1])):read("*a"))

local path, hall = "castle.bworld", ffi.new("bytegrid_area", -2, 0, 4, 1)
local no_side, u16 = lib.BYTEGRID_SIDE_NONE, lib.BYTEGRID_TYPE_U16

-- Commits what `edit` does, or rolls it back if that raises an error.
local function transaction(world, edit)
  local tx = new("transaction", lib.bytegrid_begin, world)
  local succeeded, message = pcall(edit, tx)
  if not succeeded then
    lib.bytegrid_rollback(tx)
    error(message, 0)
  end
  check(lib.bytegrid_commit(tx, lib.BYTEGRID_COMMIT_DURABLE, nil))
end

local function lay_floors(tx, list)
  local floors = ffi.new("uint16_t[?]", #list, list)
  check(lib.bytegrid_write(tx, hall, "floors", no_side, u16, floors, ffi.sizeof(floors)))
end

local function show(moment, world)
  local now, floors = new("view", lib.bytegrid_snapshot, world), ffi.new("uint16_t[4]")
  check(lib.bytegrid_read(now, hall, "floors", no_side, u16, floors, ffi.sizeof(floors)))
  print(("%s: %d %d %d %d"):format(moment, floors[0], floors[1], floors[2], floors[3]))
end

local world = new("world", lib.bytegrid_world_open, path, lib.BYTEGRID_MODE_CREATE, nil)
transaction(world, function(tx)
  check(lib.bytegrid_add_layer(tx, "floors", u16, nil, false))
  lay_floors(tx, { 1, 2, 3, 400 })
end)
check(lib.bytegrid_tag(world, "built", false))
transaction(world, function(tx)
  lay_floors(tx, { 9, 9, 9, 9 })
end)
check(lib.bytegrid_world_close(world))

world = new("world", lib.bytegrid_world_open, path, lib.BYTEGRID_MODE_OPEN, nil)
show("reopened", world)
local succeeded, message = pcall(transaction, world, function(tx)
  lay_floors(tx, { 7, 7, 7, 7 })
  lay_floors(tx, { 7 })
end)
assert(not succeeded and message:find("needs 8"))
show("after an error", world)

local tag = "built"
local revision = ffi.new("bytegrid_revision", lib.BYTEGRID_REVISION_TAG, 0, tag)
local built = new("view", lib.bytegrid_as_of, new("view", lib.bytegrid_snapshot, world), revision)
transaction(world, function(tx)
  check(lib.bytegrid_restore(tx, nil, built))
end)
show("rolled back", world)
check(lib.bytegrid_world_close(world))
assert(os.remove(path))
