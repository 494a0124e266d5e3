-- Reads device memory in chunks, so that a file transfer needs a bounded amount of host memory.
local core = require "tycho.core"

local chunks = {}

local CHUNK_SIZE = 4 << 20

---Fills `chunk` with the next elements, and returns it with their count. Returns nil after the last.
---@alias tycho.file.ChunkIterator fun(): tycho.HostArray?, integer?

---@param ctx tycho.Context
---@param type string a scalar or vector
---@param element_count integer the number of elements in the whole transfer
---@param group_length? integer the chunk's length is a multiple of this; 1 by default
---@return tycho.HostArray
function chunks.new_host_array(ctx, type, element_count, group_length)
  group_length = group_length or 1
  local group_count = math.max(CHUNK_SIZE // (core.measure_type(type) * group_length), 1)
  return core.new_chunk(ctx, type, math.min(group_count * group_length, math.max(element_count, 1)))
end

---@param buffer tycho.Buffer
---@return tycho.HostArray chunk the caller must release it
---@return tycho.file.ChunkIterator
function chunks.read_buffer(buffer)
  local element_count, offset = #buffer, 0
  local chunk = chunks.new_host_array(buffer.context, buffer.type, element_count)
  return chunk, function()
    local count = math.min(#chunk, element_count - offset)
    if count == 0 then return nil end
    buffer:read { offset = offset, count = count, into = chunk }
    offset = offset + count
    return chunk, count
  end
end

---Reads `image` in chunks, each of which is whole rows of one plane, or whole planes.
---@param image tycho.Image
---@return tycho.HostArray chunk the caller must release it
---@return tycho.file.ChunkIterator
function chunks.read_image(image)
  local row_length = image.width * image.channels
  local height, plane_count = image.height, image.depth * image.layers
  if image.kind:find "^1d" then height, plane_count = plane_count, 1 end
  local total_row_count, row_index = height * plane_count, 0
  local chunk = chunks.new_host_array(image.context, image.type, row_length * total_row_count, row_length)
  return chunk, function()
    local max_row_count = math.min(#chunk // row_length, total_row_count - row_index)
    if max_row_count == 0 then return nil end
    local y, z = row_index % height, row_index // height
    local depth = y == 0 and math.max(max_row_count // height, 1) or 1
    local region = { image.width, math.min(max_row_count, height - y), depth }
    image:read { origin = { 0, y, z }, region = region, into = chunk }
    row_index = row_index + region[2] * region[3]
    return chunk, row_length * region[2] * region[3]
  end
end

return chunks
