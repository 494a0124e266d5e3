-- The scaling and channel order of pixel values that move between memory and an image file.
local format = {}

---The stored value that represents 1.0, for each scalar type of a file or a buffer.
format.FULL_SCALE = { uchar = 255, ushort = 65535, half = 1, float = 1, double = 1 }

---Returns the index in `source_channels` of each letter of `target_channels`, or 0 for a missing channel.
---@param target_channels string
---@param source_channels string
---@return integer[]
function format.get_channel_indices(target_channels, source_channels)
  local indices = {}
  for letter in target_channels:gmatch "." do
    indices[#indices + 1] = source_channels:find(letter, 1, true) or 0
  end
  return indices
end

return format
