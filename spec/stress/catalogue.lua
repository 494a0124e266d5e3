-- A valid call of every public function, which the stress specs mutate or run with injected faults.
-- The calls write files, so run them in a temporary directory.
local cl = require "tycho"

local catalogue = {}

-- Each name in a call refers to an object from `factories`. A line ends in "~" if its result is not
-- deterministic.
local CALLS = [[
cl.platforms()
cl.devices({ type = { "gpu", "cpu", "accelerator" }, name = "" })
cl.context({ devices = { device }, on_error = noop })
cl.context(device)
cl.default()
cl.default_async()
cl.precompile_async(work)
cl.now() ~
cl.stats() ~
cl.error_info("a.lua:1: kernel:run: no [CL_INVALID_VALUE]")
cl.bits(7)
cl.scratch("float", 4)
cl.cache({ limit = 1 << 28 })
cl.poll()
cl.poll({ budget = 30 })
cl.new_scope({ device_quota = 1 << 20, on_error = noop })
scope:run(work)
busy_scope:close()
cl.wait({ event, watched }, { timeout = 30 })
cl.spawn(await, event)
cl.task(noop)
cl.param(2)
cl.profile(work)
cl.tune(kernel, { size = 1, args = { buffer, 1, {} }, groups = { 1 }, runs = 1 }) ~
cl.progress(3, "label")
platform:devices({ name = "" })
platform:has("cl_khr_icd")
platform:info()
platform:unload_compiler()
device:has("cl_khr_fp64")
device:info() ~
device:release()
ctx:info() ~
ctx:new_queue({ profile = true, out_of_order = true, device = device })
ctx:finish()
ctx:trim() ~
ctx:program({ source, "" }, { define = { N = 1 }, include = { "." }, fast_math = true, std = "CL1.2" })
ctx:program_file(source_file, { options = "-w" })
ctx:program_binary(binary)
ctx:program_async(source, { std = "CL1.2" })
ctx:program_file_async(source_file)
building:wait()
ctx:buffer("int", 4, { access = "read" })
ctx:buffer("float3", { { 1, 2, 3 } }, { zero = false })
ctx:buffer("uchar", "bytes")
ctx:buffer(Pair, { { a = 1, b = { 2, 3 } } })
ctx:buffer("int", host, { share = true })
ctx:buffer("int", { 1, 2 }, { shape = { 2, 1 } })
ctx:array("int", { { 1, 2 }, { 3, 4 } })
ctx:zeros("int", { 2, 3 })
ctx:ones("int", { 2, 3 })
ctx:full("int", { 2, 3 }, 7)
ctx:linspace("float", 0, 1, 5, { endpoint = true })
ctx:eye("int", { 2, 3 }, { k = 1 })
ctx:host("int", { 1, 2 })
ctx:host(Pair, 2)
ctx:load_buffer(array_file)
ctx:load_buffer(large_array_file)
ctx:image({ width = 2, height = 1, depth = 2, format = "r32f", data = { 1, 2, 3, 4 }, access = "read" })
ctx:image({ width = 2, layers = 2 })
ctx:image_formats("2d")
ctx:load_image(image_file, { format = "rgba32f" })
ctx:sampler({ filter = "linear", address = "repeat", normalized = true })
ctx:user_event()
ctx:record(work)
ctx:range("int", 5)
ctx:random("float", 5, { seed = 1, distribution = "normal" })
ctx:release()
queue:info() ~
queue:flush()
queue:finish()
queue:marker({ after = event })
queue:barrier({ after = { event, watched } })
queue:release()
program:kernel("add")
program:type("Pair")
program:binary() ~
program:reload()
edited:reload()
edited:reload_async()
program:info() ~
program:release()
kernel:run(1, buffer, 2, { a = 1, b = { 2, 3 } })
kernel:run({ 1, 1, offset = { 0, 0 }, group = { 1, 1 }, pad = true, queue = queue }, view, cl.bits(2), {})
kernel:run(1, strided, 2, {})
bound:run({ 1, after = event, event = true })
bound:run({ 1, after = pending })
bound:run({ size, max = 2 })
ctx:program(source, { indirect = true })
sampling:run({ 1, group = 1 }, image, sampler, cl.scratch("int", 1), buffer)
kernel:bench({ 1, runs = 2 }, buffer, 1, {}) ~
kernel:set_args(buffer, 2, {})
kernel:set_arg("n", 2)
kernel:bind({ x = buffer, [2] = 3 })
kernel:info(device) ~
kernel:release()
buffer:read({ offset = 1, count = 2, queue = queue })
buffer:read({ into = host })
buffer:read({ region = { 2, 2 }, into = host, to_offset = 1, to_origin = { 1, 0 }, to_pitch = 4 })
buffer:read({ origin = { 1, 1 }, region = { 2, 2 }, pitch = 4 })
structs:read()
shared:read()
buffer:read_bytes({ count = 3 })
buffer:read_async({ after = event })
buffer:write({ 5, 6 }, { offset = 1, event = true })
buffer:write(host)
buffer:write("12345678", { origin = { 0, 1 }, region = { 1, 2 }, pitch = 4 })
buffer:fill(7, { offset = 2, count = 2 })
buffer:fill({ 1, 2, 3 }, { count = 12 })
shared:fill(7)
buffer:copy_to(other, { offset = 1, count = 2, to_offset = 3 })
buffer:copy_to(buffer, { region = { 2, 2 }, pitch = 4, to_origin = { 2, 0 }, to_pitch = 4 })
buffer:copy_to(image, { to_origin = { 0, 0 }, region = { 2, 2 } })
buffer:view(2, 3)
view:cast("uchar4")
buffer:append({ 1, 2 })
buffer:append(host)
buffer:resize(300)
buffer:reserve(300)
buffer:clear()
buffer:map("read_write", { offset = 1, count = 2 })
buffer:map("read", { wait = false })
buffer:save("saved.npy", { shape = { 4, 4 } })
buffer:save("saved.png", { shape = { 4, 4 }, colormap = "grey", range = { 0, 9 } })
buffer:reshape({ -1, 4 })
matrix:slice({ 1, 3 }, "0, None")
matrix:transpose({ 1, 0 })
matrix:flip(0)
matrix:broadcast_to({ 2, 4, 4 })
matrix:read({ flat = true })
matrix:append({ { 1, 2, 3, 4 } })
matrix:copy()
matrix:to_image({ format = "r32i" })
strided:read({ offset = 1 })
strided:write({ 5, 6 }, { event = true })
strided:fill(7)
strided:copy_to(other)
other:copy_to(strided, { count = 2 })
structs:item()
structs:view("b.y")
view:info() ~
buffer:release()
host:read({ offset = 1, count = 2 })
host:read_bytes()
host:write({ 7, 8 }, { offset = 1 })
host:fill({ 1, 2 }, { count = 4 })
host:release()
mapping:release()
image:read({ origin = { 1, 0 }, region = { 1, 2 } })
image:read_bytes()
image:read_async({ into = host })
image:write({ 1, 2, 3, 4 }, { region = { 1, 1 } })
image:fill({ 1, 2, 3, 4 }, { origin = { 1, 1 } })
image:copy_to(image, { region = { 1, 1 }, to_origin = { 1, 1 } })
image:copy_to(other, { to_offset = 0 })
image:save("saved.hdr")
image:to_array()
image:info() ~
event:done() ~
event:wait()
watched:wait()
event:await()
event:on_done(noop)
watched:cancel()
timed:duration() ~
blocking_event:complete(1)
blocking_event:fail("no")
blocking_event:release()
task:run()
plan:run(1)
plan:start()
task:times(2)
plan:release()
param:set(3)
param:get()
profile:stop()
report:save_trace("trace.json")
floats:eval()
expression:eval()
expression:read()
expression:to("int")
floats:assign(expression)
floats:randomize({ seed = 1, stream = 2, block = 3 })
structs:field("a")
floats:gt(2)
floats:ge(2)
floats:lt(2)
floats:le(2)
floats:eq(2)
floats:ne(2)
expression:sum()
floats:min()
floats:max()
floats:mean()
floats:argmin()
floats:argmax()
floats:sum({ axis = 0, keepdims = true })
floats:prod()
floats:var({ correction = 1 })
floats:std()
floats:norm({ ord = 2 })
floats:any()
floats:all()
floats:dot(floats)
buffer:reduce("a ^ b", 0)
buffer:scan({ exclusive = true })
buffer:filter(buffer:gt(3))
buffer:filter(buffer:gt(3), { count = count, into = other })
floats:gather(other)
matrix:gather(other, { axis = 1 })
floats:take_along_axis(other, { axis = 0 })
floats:scatter(other, buffer, { op = "add" })
matrix:scan({ axis = 1, op = "max" })
matrix:argsort({ axis = 1 })
buffer:searchsorted(buffer, { side = "right" })
buffer:unique({ counts = true })
buffer:nonzero()
buffer:count_nonzero()
matrix:pad({ 1, 2 }, { value = 3 })
matrix:convolve({ 1, 2 }, { mode = "wrap", axis = 0 })
matrix:roll({ 1, 2 }, { axis = { 0, 1 } })
matrix:tile({ 2, 1 })
matrix:repeat_elements(2, { axis = 0 })
matrix:squeeze()
matrix:expand_dims(1)
matrix:moveaxis(0, 1)
matrix:unstack({ axis = 0 })
buffer:diff({ n = 1 })
matrix:tril(1)
matrix:triu(1)
cl.concat({ buffer, other }, { axis = 0 })
cl.stack({ buffer, other })
cl.broadcast_arrays({ matrix, size })
cl.meshgrid({ view, size }, { indexing = "ij" })
floats:histogram(4, 0, 16)
buffer:sort({ values = floats, descending = true })
math.sqrt(floats)
math.angle(complex)
math.length(vectors)
math.distance(vectors, vectors)
math.dot(vectors, vectors)
math.cross(vectors, vectors)
math.normalize(vectors)
cl.complex(floats, 2)
complex:conj()
other:randomize({ seed = 1, low = -2, high = 5 })
operator.multiply(complex, complex)
operator.index(complex, "imag")
math.where(buffer, floats, 0)
operator.add(floats, 2)
operator.add(task, plan)
operator.multiply(task, plan)
operator.index(host, 2)
operator.index(buffer, "size")
operator.index(matrix, "1:, 2")
operator.index(device, "name")
operator.index(bound, "params")
operator.index(ctx, "devices")
operator.assign(host, 2, 7)
operator.assign(matrix, ":, 1", { 1, 2, 3, 4 })
operator.name(strided)
operator.length(view)
operator.equal(device, device)
operator.name(image)
]]

local SOURCE = [[
  typedef struct { int a; short2 b; } Pair;
  kernel void add(global int *x, int n, Pair pair) { if (x) *x += n + pair.a; }
  kernel void sampling(read_only image2d_t image, sampler_t sampler, local int *scratch, global int *x) {}
]]

local OPERATORS = {
  add = function(a, b) return a + b end,
  multiply = function(a, b) return a * b end,
  index = function(object, key) return object[key] end,
  assign = function(object, key, value) object[key] = value end,
  length = function(object) return #object end,
  equal = function(a, b) return a == b end,
  -- An array whose values cannot be read prints only its header, so only the header is compared.
  name = function(object) return (tostring(object):gsub(" {.*", "")) end,
}

local function write_file(path, text)
  local file <close> = assert(io.open(path, "w"))
  file:write(text)
  return path
end

local function make_test_values() return { 9, 2, 7, 4, 5, 6, 3, 8, 1, 10, 11, 12, 13, 14, 15, 0 } end

local factories = {
  cl = function() return cl end,
  math = function() return cl.math end,
  operator = function() return OPERATORS end,
  noop = function() return function() end end,
  await = function() return function(event) return event:await() end end,
  source = function() return SOURCE end,
  source_file = function()
    return write_file("main.cl", ('#include "%s"'):format(write_file("a.h", SOURCE)))
  end,
  array_file = function(objects) return objects.buffer:save "given.npy" or "given.npy" end,
  large_array_file = function(objects)
    return objects.ctx:buffer("int", 20000):save "large.npy" or "large.npy"
  end,
  image_file = function(objects) return objects.image:save "given.png" or "given.png" end,
  ctx = function() return cl.context() end,
  platform = function(objects) return objects.ctx.platform end,
  device = function(objects) return objects.ctx.device end,
  queue = function(objects) return objects.ctx:new_queue { profile = true } end,
  program = function(objects) return objects.ctx:program(SOURCE) end,
  building = function(objects) return objects.ctx:program_async(SOURCE) end,
  binary = function(objects) return objects.program:binary() end,
  Pair = function(objects) return objects.program:type "Pair" end,
  kernel = function(objects) return objects.program:kernel "add" end,
  bound = function(objects) return objects.program:kernel("add"):set_args(objects.buffer, 1, {}) end,
  sampling = function(objects) return objects.program:kernel "sampling" end,
  buffer = function(objects) return objects.ctx:buffer("int", make_test_values()) end,
  floats = function(objects) return objects.ctx:buffer("float", make_test_values()) end,
  complex = function(objects) return objects.floats:cast "complex64" end,
  vectors = function(objects) return objects.floats:cast "float4" end,
  other = function(objects) return objects.ctx:buffer("int", 16) end,
  view = function(objects) return objects.buffer:view(0, 8) end,
  count = function(objects) return objects.ctx:buffer("uint", 1) end,
  size = function(objects) return objects.buffer:view(1, 1) end,
  matrix = function(objects) return objects.ctx:buffer("int", make_test_values(), { shape = { 4, 4 } }) end,
  strided = function(objects) return objects.buffer["::-2"] end,
  structs = function(objects) return objects.ctx:buffer(objects.Pair, { { 1, { 2, 3 } } }) end,
  shared = function(objects) return objects.ctx:buffer("int", objects.host, { share = true }) end,
  expression = function(objects) return objects.floats * 2 + objects.buffer end,
  host = function(objects) return objects.ctx:host("int", make_test_values()) end,
  mapping = function(objects) return objects.other:map() end,
  image = function(objects)
    return objects.ctx:image { width = 2, height = 2, format = "rgba32i", data = make_test_values() }
  end,
  sampler = function(objects) return objects.ctx:sampler() end,
  event = function(objects) return objects.other:read_async() end,
  watched = function(objects) return objects.other:read_async():on_done(objects.noop) end,
  timed = function(objects) return objects.other:fill(1, { queue = objects.queue, event = true }) end,
  pending = function(objects) return objects.ctx:user_event() end,
  scope = function() return cl.new_scope { device_quota = 1 << 20 } end,
  param = function() return cl.param(2) end,
  profile = function() return cl.profile() end,
  report = function(objects) return cl.profile(objects.work) end,
}

function factories.edited(objects)
  local program = objects.ctx:program_file(write_file("edited.cl", SOURCE))
  write_file("edited.cl", SOURCE .. "// edited")
  return program
end

function factories.blocking_event(objects)
  local blocking_event = objects.ctx:user_event()
  objects.bound:run { 1, after = blocking_event }
  return blocking_event
end

function factories.busy_scope(objects)
  local ctx, scope = objects.ctx, objects.scope
  scope:run(cl.new_scope):run(cl.spawn, function()
    local event = ctx:user_event()
    ctx:buffer("int", 4):read_async { after = event }:on_done(function() end)
    event:await()
  end)
  return scope
end

function factories.work(objects)
  local kernel, buffer, param = objects.kernel, objects.buffer, objects.param
  return function()
    kernel:run(1, buffer, param, {})
    return buffer:read_async()
  end
end

function factories.task(objects) return objects.ctx:record(objects.work) end

function factories.plan(objects)
  local other = objects.other
  local branches = objects.task * objects.ctx:record(function() other:fill(1) end)
  return cl.task(objects.noop) + branches + cl.task(objects.noop)
end

-- Returns a table that creates each object on first access. `given` may supply existing objects.
function catalogue.objects(given)
  return setmetatable(given or {}, {
    __index = function(objects, name)
      objects[name] = assert(factories[name], name)(objects)
      return objects[name]
    end,
  })
end

catalogue.lines = {}
for line in CALLS:gmatch "[^\n]+" do catalogue.lines[#catalogue.lines + 1] = line end

-- Returns the function that `line` calls, and its arguments as a packed table.
function catalogue.prepare(line, objects)
  local owner, separator, name, list = line:match "^([%w_]+)([.:])([%w_]+)%((.*)%)"
  local argument_text = separator == ":" and owner .. (list == "" and "" or ", ") .. list or list
  return objects[owner][name], table.pack(assert(load("return " .. argument_text, line, "t", objects))())
end

return catalogue
