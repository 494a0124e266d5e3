-- Validates the structure of an image file before stb decodes it. stb trusts lengths, tables and sizes that
-- may be corrupt, and verifies no checksum.
local check = require "tycho.check"
local core = require "tycho.core"

local PNG_CHANNEL_COUNTS = { [0] = 1, [2] = 3, [3] = 1, [4] = 2, [6] = 4 }
local MAX_DEFLATE_RATIO, MAX_SCAN_COUNT = 1032, 256
local ORIENTATION_TAG, TIFF_LONG = 0x112, 4
local TRUNCATED = "it is truncated"
local TOO_LARGE = "it is truncated: its header claims more pixels than the file can hold"

local function describe_damage(detail) return ("it is damaged (%s)"):format(detail) end

---Returns a description of the defect. For a valid file it returns nil, the maximum pixel count that the file
---could encode, and any EXIF data. check_jpeg has the same results.
local function check_png(contents)
  local position, compressed_size, exif = 9, 0, nil
  repeat
    if position + 11 > #contents then return TRUNCATED end
    local size, chunk_type = (">I4c4"):unpack(contents, position)
    if position + 11 + size > #contents then return TRUNCATED end
    -- Chunks named in lower case are optional, and some editors leave their checksums wrong.
    local checksum = (">I4"):unpack(contents, position + 8 + size)
    if
      chunk_type:find "^%u"
        and core.compute_crc32(contents:sub(position + 4, position + 7 + size)) ~= checksum
    then
      return describe_damage "a checksum is wrong"
    end
    if chunk_type == "eXIf" then exif = exif or contents:sub(position + 8, position + 7 + size) end
    position, compressed_size = position + 12 + size, compressed_size + (chunk_type == "IDAT" and size or 0)
  until chunk_type == "IEND"
  local bit_depth, colour_type = contents:byte(25, 26)
  local bits_per_pixel =
    contents:sub(13, 16) == "IHDR" and bit_depth * (PNG_CHANNEL_COUNTS[colour_type] or 1) or 1
  return nil, compressed_size * MAX_DEFLATE_RATIO * 8 // math.max(bits_per_pixel, 1), exif
end

---Maps each JPEG marker to a function that adds the segment's tables to `state`, and returns a description of
---any defect.
local SEGMENT_PARSERS = {}

SEGMENT_PARSERS[0xe1] = function(body, state) state.exif = state.exif or body:match "^Exif\0.(.*)" end

SEGMENT_PARSERS[0xc4] = function(body, state)
  local position = 1
  while position <= #body do
    local code_count = 0
    for _, count in ipairs { body:byte(position + 1, position + 16) } do code_count = code_count + count end
    if code_count > 256 or position + 16 + code_count > #body then return "bad Huffman table" end
    state.huffman_tables[body:byte(position)] = true
    position = position + 17 + code_count
  end
end

SEGMENT_PARSERS[0xdb] = function(body, state)
  local position = 1
  while position <= #body do
    state.quantization_tables[body:byte(position) & 15] = true
    position = position + (body:byte(position) > 15 and 129 or 65)
  end
end

local function parse_frame_header(body, state, marker)
  if state.components[1] then return "two frames" end
  local max_horizontal, max_vertical = 1, 1
  for position = 7, #body - 2, 3 do
    local id, sampling, table_index = body:byte(position, position + 2)
    table.insert(state.components, {
      id = id,
      horizontal_sampling = sampling >> 4,
      vertical_sampling = sampling & 15,
      quantization_index = table_index,
    })
    max_horizontal = math.max(max_horizontal, sampling >> 4)
    max_vertical = math.max(max_vertical, sampling & 15)
  end
  for _, component in ipairs(state.components) do
    local horizontal, vertical = component.horizontal_sampling, component.vertical_sampling
    if horizontal * vertical == 0 or max_horizontal % horizontal + max_vertical % vertical > 0 then
      return "bad sampling"
    end
  end
  state.is_progressive = marker == 0xc2
end
for marker = 0xc0, 0xc2 do SEGMENT_PARSERS[marker] = parse_frame_header end

SEGMENT_PARSERS[0xda] = function(body, state)
  if #body < 6 then return "bad scan" end
  local first_coefficient, _, approximation = body:byte(-3, -1)
  local has_dc = not state.is_progressive or first_coefficient == 0 and approximation < 16
  local has_ac = not state.is_progressive or first_coefficient > 0
  for position = 2, #body - 4, 2 do
    local id, tables = body:byte(position, position + 1)
    if
      has_dc and not state.huffman_tables[tables >> 4]
        or has_ac and not state.huffman_tables[tables & 15 | 16]
    then
      return "a Huffman table is missing"
    end
    for _, component in ipairs(state.components) do
      if component.id == id then
        if not state.quantization_tables[component.quantization_index] then
          return "a quantization table is missing"
        end
        if not (component.has_scan or has_dc) then return "its first scan is missing" end
        component.has_scan = true
        break
      end
    end
  end
  state.scan_count = state.scan_count + 1
  return state.scan_count > MAX_SCAN_COUNT and ("more than %d scans"):format(MAX_SCAN_COUNT) or nil
end

local function check_jpeg(contents)
  local state, position =
    { huffman_tables = {}, quantization_tables = {}, components = {}, scan_count = 0 }, 3
  while true do
    local marker_position = contents:find("\xff", position, true)
    if not marker_position or marker_position == #contents then return TRUNCATED end
    local marker = contents:byte(marker_position + 1)
    if marker == 0xd9 then break end
    position = marker_position + 1
    if marker ~= 0 and marker ~= 0xff and marker & 0xf8 ~= 0xd0 then -- not byte stuffing or a restart marker
      local size = marker_position + 3 <= #contents and (">I2"):unpack(contents, marker_position + 2)
      if not size or marker_position + 1 + size > #contents then return TRUNCATED end
      position = marker_position + 2 + size
      local parse_segment = SEGMENT_PARSERS[marker]
      local problem =
        parse_segment and parse_segment(contents:sub(marker_position + 4, position - 1), state, marker)
      if problem then return describe_damage(problem) end
    end
  end
  for _, component in ipairs(state.components) do
    if not component.has_scan then return describe_damage "a component has no scan" end
  end
  -- The maximum pixel count: each 8x8 block takes at least one bit and, with subsampling, may cover 128
  -- pixels, which gives 1024 pixels per byte.
  return nil, #contents * 1024, state.exif
end

---Raises if an offset is outside `exif`.
---@param exif string a TIFF header and its directories
---@return integer? orientation
local function read_orientation(exif)
  local byte_order = ({ II = "<", MM = ">" })[exif:sub(1, 2)]
  if not byte_order then return nil end
  local entry_count, index = (byte_order .. "I2"):unpack(exif, (byte_order .. "I4"):unpack(exif, 5) + 1)
  for _ = 1, entry_count do
    local tag, type, _, value, next_index = (byte_order .. "I2I2I4c4"):unpack(exif, index)
    if tag == ORIENTATION_TAG then
      local orientation = (byte_order .. (type == TIFF_LONG and "I4" or "I2")):unpack(value)
      return orientation >= 1 and orientation <= 8 and orientation or nil
    end
    index = next_index
  end
end

---Raises an error unless `contents` is a structurally valid PNG, JPEG or HDR file.
---@param contents string
---@param path string the file name for error messages
---@return integer width after the orientation is applied
---@return integer height
---@return "uchar"|"ushort"|"float" type
---@return integer orientation as in EXIF; 1 if the tag is missing or invalid
return function(contents, path)
  local function raise_load_error(problem) check.raise_error("cannot load '%s': %s", path, problem) end
  -- The default limit is for HDR files, where a run of 127 pixels takes eight bytes.
  local problem, max_pixel_count = nil, #contents * 16 ---@type string?, integer?
  local exif ---@type string?
  if contents:find "^\x89PNG" then problem, max_pixel_count, exif = check_png(contents) end
  if contents:find "^\xff\xd8" then problem, max_pixel_count, exif = check_jpeg(contents) end
  if problem then raise_load_error(problem) end
  local width, height, type = core.get_image_file_shape(contents, path)
  if width * height > max_pixel_count then raise_load_error(TOO_LARGE) end
  local ok, orientation = pcall(read_orientation, exif or "")
  orientation = ok and orientation or 1
  if orientation >= 5 then width, height = height, width end
  return width, height, type, orientation
end
