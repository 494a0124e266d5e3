-- The conversion benchmarks. `api` creates either Tycho's buffers and host arrays or the unchecked ones of
-- with_c.c.
local contender = require "contender"

collectgarbage "generational" -- Every implementation uses the stock interpreter's collector mode.

local function create_numbers(count)
  local list = {}
  for i = 1, count do list[i] = i + 0.0 end
  return list
end

local function create_particles(count)
  local list = {}
  for i = 0.0, count - 1, 8 do
    local position, velocity = { i + 1, i + 2, i + 3 }, { i + 4, i + 5, i + 6 }
    list[#list + 1] = { position = position, velocity = velocity, mass = i + 7, life = i + 8 }
  end
  return list
end

local function pack(list)
  local parts = {}
  for i = 1, #list do
    local item = list[i]
    if type(item) == "table" then
      parts[i] = pack(item.position) .. pack(item.velocity) .. pack { item.mass, item.life }
    else
      parts[i] = ("f"):pack(item)
    end
  end
  return table.concat(parts)
end

return function(api)
  local function time_writes(new_buffer, new_data)
    return function(count)
      local data = new_data(count)
      local buffer = new_buffer(#data)
      while contender.start_next_round() do
        buffer:write(data)
        api.finish()
      end
      return pack(buffer:read())
    end
  end

  local function time_reads(new_buffer, new_data)
    return function(count)
      local data = new_data(count)
      local buffer = new_buffer(#data)
      buffer:write(data)
      while contender.start_next_round() do
        data = nil -- luacheck: ignore (so that each round starts from the same heap)
        collectgarbage()
        contender.restart_clock()
        data = buffer:read()
      end
      return pack(data)
    end
  end

  local function set_elements(count)
    local host = api.host(count)
    while contender.start_next_round() do
      for i = 1, count do host[i] = i + 0.0 end
    end
    return pack(host)
  end

  local function get_elements(count)
    local host = api.host(count)
    for i = 1, count do host[i] = i end
    while contender.start_next_round() do
      local sum = 0.0
      for i = 1, count do sum = sum + host[i] end
      assert(sum == count * (count + 1) / 2)
    end
    return pack(host)
  end

  contender.serve_requests {
    write_table = time_writes(api.floats, create_numbers),
    read_table = time_reads(api.floats, create_numbers),
    write_structs = time_writes(api.particles, create_particles),
    read_structs = time_reads(api.particles, create_particles),
    set_elements = set_elements,
    get_elements = get_elements,
  }
end
