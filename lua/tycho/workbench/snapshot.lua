-- A device-side copy of the memory that a launch may write. Closing the snapshot restores that memory.
local core = require "tycho.core"

---@class tycho.workbench.SnapshotEntry
---@field name string the name of the kernel parameter
---@field memory tycho.Buffer|tycho.Image
---@field byte_view? tycho.Buffer a uchar view of `memory`, if that is a buffer
---@field copy tycho.Buffer

---@class tycho.workbench.Snapshot
---@field [integer] tycho.workbench.SnapshotEntry
local Snapshot = {}
Snapshot.__index = Snapshot

function Snapshot:restore()
  for _, entry in ipairs(self) do
    entry.copy:copy_to(entry.byte_view or entry.memory)
  end
end

function Snapshot:__close()
  self:restore()
  for _, entry in ipairs(self) do
    entry.copy:release()
    if entry.byte_view then entry.byte_view:release() end
  end
end

---@param memory tycho.Buffer|tycho.Image
---@param name string
local function save_memory(memory, name)
  if core.get_class_name(memory) == "strided view" then
    return { memory = memory, copy = memory --[[@as tycho.Buffer]]:copy(), name = name }
  end
  -- A buffer is copied as bytes, because a struct's name alone is not enough to allocate a buffer of that
  -- type.
  local byte_view =
    core.get_class_name(memory) == "buffer" and memory --[[@as tycho.Buffer]]:cast "uchar" or nil
  local source = byte_view or memory
  local copy =
    memory.context:buffer(source.type, source.bytes // core.measure_type(source.type), { zero = false })
  source:copy_to(copy)
  return { memory = memory, byte_view = byte_view, copy = copy, name = name }
end

---@param kernel tycho.Kernel
---@param arguments table from table.pack; empty to use the kernel's bound arguments
---@return tycho.workbench.Snapshot
return function(kernel, arguments)
  local snapshot = setmetatable({}, Snapshot)
  for i, param in ipairs(kernel.params) do
    local value = arguments.n == 0 and core.get_bound_memory(kernel, i)
      or core.access_param(arguments[i])
      or arguments[i]
    local kind = core.get_class_name(value)
    -- Invalid arguments are skipped here; the launch reports them.
    local is_writable = kind == "buffer" or kind == "image"
      or kind == "strided view" and not value.released and not core.array.is_broadcast(value)
    if is_writable and not param.const and not value.released then
      snapshot[#snapshot + 1] = save_memory(value, param.name)
    end
  end
  return snapshot
end
