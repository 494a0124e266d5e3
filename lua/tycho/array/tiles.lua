---Sizes the tiles in which an elementwise kernel transposes its inputs.
local types = require "tycho.array.types"

local tiles = {}

local MIN_TILE_SIZE = 16

---Sets `tile_size` in `descriptor`, and `is_tiled` in each transposed access whose tile fits in local memory.
---The other transposed accesses are read in place.
---@param tuning tycho.Tuning
---@param descriptor tycho.KernelDescriptor
function tiles.plan(tuning, descriptor)
  local function fits(size, element_bytes)
    return size * (size + tuning.vector_width) * element_bytes <= tuning.local_memory_bytes // 2
  end
  local total_bytes = 0
  for _, access in ipairs(descriptor.accesses) do
    if access.layout == "transposed" then
      local bytes = types[descriptor.instructions[access.id].type].bits // 8 *
        (access.has_components and descriptor.component_count or 1)
      access.is_tiled = fits(MIN_TILE_SIZE, total_bytes + bytes)
      if access.is_tiled then total_bytes = total_bytes + bytes end
    end
  end
  local size = tuning.tile_size
  while not fits(size, total_bytes) do size = size // 2 end
  descriptor.tile_size = size
end

return tiles
