-- Usage: gl_host gl_scenario.lua [copy]
--
-- Passes buffers and textures between OpenGL and a script, checks their contents, and prints the path that
-- each kind took. With "copy", Tycho does not receive the OpenGL context.
local engine, mode = ...
local cl = require "tycho"

local RED, RGBA, RGBA_INTEGER, UNSIGNED_BYTE, INT, FLOAT = 0x1903, 0x1908, 0x8D99, 0x1401, 0x1404, 0x1406
local R32F, RGBA8, RGBA32F, RGBA32I, RGB8 = 0x822E, 0x8058, 0x8814, 0x8D82, 0x8051

local function assert_fails(text, ok, message)
  assert(not ok, "expected a failure with: " .. text)
  assert(message:find(text, 1, true), message)
end
local function assert_list(expected, list)
  assert(table.concat(list, " ") == expected, table.concat(list, " ") .. ", expected " .. expected)
end
local function pack_ints(...) return string.pack("i4i4i4", ...) end
local function assert_gl_ints(expected, name)
  assert_list(expected, { table.unpack({ string.unpack("i4i4i4", engine.read_buffer(name, 12)) }, 1, 3) })
end
local function import_ints(direction)
  local name = engine.write_buffer(pack_ints(1, 2, 3))
  return name, assert(engine.push_buffer(name, direction, "int"))
end
local function get_path(import) return engine.is_shared(import) and "shared" or "copied" end

assert_fails("tycho_use_gl first", engine.push_buffer(1, "to", "int"))
assert_fails("OpenGL 3.1 is required", engine.use_gl(false, true))
assert(engine.use_gl(mode ~= "copy"))
local ctx = cl.default()
local program = ctx:program "kernel void add(global int *x, int term) { x[get_global_id(0)] += term; }"
local add = program:kernel "add"

local function check_frames_to_gl()
  local name, buffer, import = import_ints "to"
  local other_queue <close> = ctx:new_queue()
  assert_fails("not acquired", pcall(add.run, add, 3, buffer, 1))
  local finish_count = engine.get_finish_count()
  for frame = 1, 4 do
    assert(engine.acquire(import))
    add:run({ 3, queue = frame % 2 == 0 and other_queue or nil }, buffer, 10)
    assert(engine.release(import))
    assert_gl_ints(("%d1 %d2 %d3"):format(frame, frame, frame), name)
  end
  assert_fails("not acquired", pcall(buffer.read, buffer:view(1, 1)))
  return get_path(import), (engine.get_finish_count() - finish_count) // 4
end

local function check_directions_from_gl()
  local name, buffer, import = import_ints "both"
  engine.write_buffer(pack_ints(4, 5, 6), name)
  assert(engine.acquire(import))
  add:run(3, buffer, 1)
  local doubled = buffer * 2
  assert(engine.release(import))
  assert_gl_ints("5 6 7", name)
  assert_list("10 12 14", doubled:read())

  name, buffer, import = import_ints "from"
  engine.write_buffer(pack_ints(7, 8, 9), name)
  assert(engine.acquire(import))
  assert_list("7 8 9", buffer:read())
  assert_fails("TYCHO_FROM_GL", pcall(add.run, add, 3, buffer, 1))
  assert(engine.release(import))
  assert_gl_ints("7 8 9", name)
end

local function check_texture(internal_format, format, type, packing, channel_count)
  local first, second = {}, {}
  for i = 1, 6 * channel_count do first[i], second[i] = i, 100 + i end
  local function pack_values(values) return string.pack(packing:rep(#values), table.unpack(values)) end
  local name = engine.create_texture(internal_format, format, type, 3, 2, pack_values(first))
  local image, import = assert(engine.push_texture(name, "to"))
  assert(image.width == 3 and image.height == 2)
  assert(engine.acquire(import))
  assert(image:read_bytes() == pack_values(first))
  image:write(second)
  assert(engine.release(import))
  assert(engine.read_texture(name, format, type, #pack_values(second)) == pack_values(second))
  return get_path(import)
end

local function check_lifetime()
  local name, buffer, import = import_ints "to"
  assert_fails("not acquired", engine.release(import))
  assert(engine.acquire(import))
  assert_fails("already acquired", engine.acquire(import))
  assert(not pcall(buffer.append, buffer, 1))
  buffer:release()
  local gate = ctx:user_event()
  add:run({ 3, after = gate }, buffer, 1)
  assert_fails("user event", engine.release(import))
  gate:complete()
  assert(engine.end_import(import))
  assert_gl_ints("2 3 4", name)
  assert_fails("released", pcall(buffer.read, buffer))
  assert_fails("not an OpenGL import", engine.acquire(import))
end

local function check_invalid_objects()
  local name = engine.write_buffer(pack_ints(1, 2, 3))
  assert_fails("is not a buffer", engine.push_buffer(9999, "to", "int"))
  assert_fails("is not a texture", engine.push_texture(9999, "to"))
  assert_fails("multiple of the size of int2", engine.push_buffer(name, "to", "int2"))
  assert_fails("'direction'", engine.push_buffer(name, "invalid", "int"))
  assert_fails("is empty", engine.push_buffer(engine.write_buffer "", "to", "int"))
  assert_fails("0x8051", engine.push_texture(engine.create_texture(RGB8, RGBA, UNSIGNED_BYTE, 1, 1), "to"))
  local _, import = assert(engine.push_buffer(name, "to", "int"))
  if engine.is_shared(import) then return end -- Resizing a shared object is undefined in OpenCL.
  engine.write_buffer("1234", name)
  assert_fails("import it again", engine.acquire(import))
end

local buffer_path, finish_count = check_frames_to_gl()
check_directions_from_gl()
local texture_path = check_texture(RGBA8, RGBA, UNSIGNED_BYTE, "B", 4)
check_texture(RGBA32F, RGBA, FLOAT, "f", 4)
check_texture(RGBA32I, RGBA_INTEGER, INT, "i4", 4)
check_texture(R32F, RED, FLOAT, "f", 1)
check_lifetime()
check_invalid_objects()

-- The state is closed while an object is acquired.
assert(engine.acquire((select(3, import_ints "to"))))

print(("OpenGL on %s, OpenCL on %s"):format(engine.renderer, ctx.device.name))
print(("buffer %s, texture %s, glFinish calls per frame: %d"):format(buffer_path, texture_path, finish_count))
