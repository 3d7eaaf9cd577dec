-- Loads the C library into LuaJIT, with the declarations of its own header.

local ffi = require("ffi")

-- `ffi.cdef` has no preprocessor, so this turns the header's constants into C and drops its other directives.
local function without_directives(header)
  return header
    :gsub("#ifdef __cplusplus.-#endif", "")
    :gsub("#define (BYTEGRID_[%w_]+) (%-?%d+)", "static const int %1 = %2;")
    :gsub("\n#[^\n]*", "")
end

-- Takes the text of bytegrid.h. Returns the library, and two helpers for calling it.
return function(header)
  ffi.cdef((without_directives(header)))
  local lib = ffi.load("bytegrid")

  -- Raises an error if a call failed, and otherwise says whether it had anything to give.
  local function check(status)
    if status < 0 then
      error(ffi.string(lib.bytegrid_last_error()), 2)
    end
    return status == lib.BYTEGRID_OK
  end

  -- Calls a function whose last parameter gives a handle of this kind, such as "view", and returns the
  -- handle. The collector frees it, which the library allows in any order.
  local function new(kind, call, ...)
    local place, arguments, count = ffi.new("bytegrid_" .. kind .. " *[1]"), { ... }, select("#", ...) + 1
    arguments[count] = place
    if check(call(unpack(arguments, 1, count))) then
      return ffi.gc(place[0], lib["bytegrid_" .. kind .. "_free"])
    end
  end

  return lib, check, new
end
