local cl = require "tycho"
local contender = require "contender"

local ctx <close> = cl.context()
local functions = {}

local function create_ramps(count)
  local ramp = {}
  for i = 1, 256 do ramp[i] = ("I4"):pack(i - 1) end
  return table.concat(ramp):rep(count // 256)
end

local function time_uploads(data, count, repeat_count)
  local buffer <close> = ctx:buffer("uint", count)
  while contender.start_next_round() do
    for _ = 1, repeat_count do
      buffer:write(data)
      ctx:finish()
    end
  end
  return buffer:read_bytes()
end

function functions.upload(count, repeat_count)
  local host <close> = ctx:host("uint", create_ramps(count))
  return time_uploads(host, count, repeat_count)
end

function functions.upload_bytes(count, repeat_count)
  return time_uploads(create_ramps(count), count, repeat_count)
end

function functions.download(count, repeat_count)
  local buffer <close> = ctx:buffer("uint", create_ramps(count))
  local host <close> = ctx:host("uint", count)
  local options = { into = host }
  while contender.start_next_round() do
    for _ = 1, repeat_count do buffer:read(options) end
  end
  return host:read_bytes()
end

function functions.map(count)
  local buffer <close> = ctx:buffer("uint", create_ramps(count))
  buffer:fill(0, { offset = count - 1 })
  while contender.start_next_round() do
    local mapping = buffer:map "read_write"
    mapping[count] = mapping[count - 1] + 1
    mapping:release()
    ctx:finish()
  end
  return buffer:read_bytes()
end

function functions.reallocate(count, repeat_count)
  local buffer
  while contender.start_next_round() do
    for i = 1, repeat_count do
      if buffer then buffer:release() end
      buffer = ctx:buffer("uint", count)
      buffer:fill(i)
      ctx:finish()
    end
  end
  return buffer:read_bytes()
end

function functions.append(count)
  local buffer
  while contender.start_next_round() do
    buffer = ctx:buffer("uint", 0)
    for i = 0, count - 1 do buffer:append(i) end
    buffer:read { offset = count - 1 }
  end
  return buffer:read_bytes()
end

contender.serve_requests(functions)
