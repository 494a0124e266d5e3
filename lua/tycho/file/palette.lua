-- Colour maps, interpolated between evenly spaced stops. Viridis and inferno are by Nathaniel Smith and
-- Stefan van der Walt, with Eric Firing for viridis, and in the public domain (CC0).
local check = require "tycho.check"

local STOPS = {
  viridis = { 0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725 },
  inferno = { 0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4 },
  grey = { 0x000000, 0xffffff },
}
STOPS.gray = STOPS.grey

---@param name string
---@return string palette 256 RGB triples of bytes
return function(name)
  local stops = STOPS[name] or check.raise_error("unknown colormap '%s'; use viridis, inferno or grey", name)
  local bytes = {}
  for entry_index = 0, 255 do
    local position = entry_index / 255 * (#stops - 1)
    local stop_index = math.min(math.floor(position), #stops - 2)
    for shift = 16, 0, -8 do
      local lower, upper = stops[stop_index + 1] >> shift & 255, stops[stop_index + 2] >> shift & 255
      bytes[#bytes + 1] = string.char(math.floor(lower + (upper - lower) * (position - stop_index) + 0.5))
    end
  end
  return table.concat(bytes)
end
