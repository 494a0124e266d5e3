local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local device = ctx.device

local function assert_no_userdata(value, name)
  if type(value) == "table" then
    for _, element in pairs(value) do assert_no_userdata(element, name) end
  else
    assert.not_equal("userdata", type(value), name)
  end
end

describe("platforms and devices", function()
  it("lists each device under its platform", function()
    local devices = {}
    for _, platform in ipairs(cl.platforms()) do
      for _, platform_device in ipairs(platform:devices()) do
        assert.equal(platform.name, platform_device.platform.name)
        devices[#devices + 1] = platform_device
      end
    end
    assert.equal(#cl.devices(), #devices)
    for index, listed in ipairs(cl.devices()) do assert.is_true(listed == devices[index]) end
  end)

  it("filters by type, and by part of a name in any case", function()
    local matches = cl.devices { type = device.type, name = device.name:sub(2, 9):upper() }
    assert.equal(device.name, matches[1].name)
    assert.same({}, cl.devices { name = "no such %s device (" })
    for _, gpu in ipairs(cl.devices { type = "gpu" }) do assert.equal("gpu", gpu.type) end
  end)

  it("matches whole extension names only", function()
    local name = device.extensions[1]
    assert.is_true(device:has(name))
    assert.is_false(device:has(name:sub(1, -2)))
    assert.is_false(device:has "")
    assert.is_false(device.platform:has "cl_no_such_extension")
  end)

  it("gives limits as integers, flags as booleans and enums as strings", function()
    assert.equal("integer", math.type(device.global_mem_size))
    assert.equal(device.max_work_item_dimensions, #device.max_work_item_sizes)
    assert.is_true(device.available)
    assert.matches("^OpenCL %d", device.version)
    assert.mentions({ { "local", "global" } }, device.local_mem_type)
    assert.mentions("round_to_nearest", table.concat(device.single_fp_config, " "))
  end)
end)

describe("the properties of OpenCL 1.2", function()
  local program = ctx:program "kernel void nothing(global int *x) {}"
  local IS_OBJECT = { platform = true, device = true, devices = true, context = true, program = true }
  local memory_properties = "mem_type flags size map_count reference_count context offset"
  local cases = {
    { "platform", function() return device.platform end, "profile version name vendor extensions" },
    { "device", function() return device end, [[
      type vendor_id max_compute_units max_work_item_dimensions max_work_group_size max_work_item_sizes
      preferred_vector_width_char preferred_vector_width_short preferred_vector_width_int
      preferred_vector_width_long preferred_vector_width_float preferred_vector_width_double
      preferred_vector_width_half native_vector_width_char native_vector_width_short native_vector_width_int
      native_vector_width_long native_vector_width_float native_vector_width_double native_vector_width_half
      max_clock_frequency address_bits max_read_image_args max_write_image_args max_mem_alloc_size
      image2d_max_width image2d_max_height image3d_max_width image3d_max_height image3d_max_depth
      image_support max_parameter_size max_samplers mem_base_addr_align min_data_type_align_size
      single_fp_config double_fp_config global_mem_cache_type global_mem_cacheline_size global_mem_cache_size
      global_mem_size max_constant_buffer_size max_constant_args local_mem_type local_mem_size
      error_correction_support profiling_timer_resolution endian_little available compiler_available
      execution_capabilities queue_properties name vendor driver_version profile version extensions platform
      host_unified_memory opencl_c_version linker_available built_in_kernels image_max_buffer_size
      image_max_array_size partition_max_sub_devices partition_properties partition_affinity_domain
      partition_type reference_count preferred_interop_user_sync printf_buffer_size]] },
    { "context", function() return ctx end, "reference_count devices num_devices" },
    { "queue", function() return ctx.queue end, "context device reference_count properties" },
    { "buffer", function() return ctx:buffer("int", 4) end, memory_properties },
    { "image", function() return ctx:image { width = 2, height = 2 } end,
      memory_properties .. " format element_size row_pitch slice_pitch width height depth array_size" },
    { "program", function() return program end,
      "reference_count context num_devices devices source num_kernels kernel_names" },
    { "kernel", function() return program:kernel "nothing" end, [[
      function_name num_args reference_count context program attributes work_group_size
      compile_work_group_size local_mem_size preferred_work_group_size_multiple private_mem_size]] },
  }
  for _, case in ipairs(cases) do
    it("are fields of a " .. case[1] .. ", and those that are not objects are in its info", function()
      local object = case[2]()
      local info = object:info()
      for name in case[3]:gmatch "%S+" do
        assert.is_not_nil(object[name], name)
        assert.equal(IS_OBJECT[name] and "nil" or type(object[name]), type(info[name]), name)
        assert_no_userdata(info[name], name)
      end
    end)
  end
end)

describe("a context", function()
  it("takes a device, a list of devices, or types in order of preference", function()
    for _, choice in ipairs { device, { devices = { device } }, { type = { "custom", device.type } } } do
      local other <close> = cl.context(choice)
      assert.equal(device.type, other.device.type)
      assert.equal(1, #other.devices)
      assert.is_true(other.properties.platform == other.platform)
      assert.is_true(other.queue.device == other.device)
    end
  end)

  it("prefers a GPU, and obeys TYCHO_DEVICE as a type, an index or a name", function()
    local function run_with_device(choice)
      return support.run_script("io.write(require('tycho').context().device.type)",
        { env = { TYCHO_DEVICE = choice } })
    end
    assert.equal((cl.devices { type = { "gpu", "cpu" } })[1].type, run_with_device(false).stdout)
    assert.equal(cl.devices()[1].type, run_with_device("1").stdout)
    assert.equal(device.type, run_with_device(device.type).stdout)
    assert.equal(device.type, run_with_device(device.name:lower()).stdout)
    assert.mentions({ "TYCHO_DEVICE", "abacus", device.name }, run_with_device("abacus").stderr)
  end)

  it("is shared through cl.default, which no script can release", function()
    local x <close> = cl.default():buffer("int", { 1 })
    do
      local shared <close> = cl.default()
      shared:release()
    end
    assert.equal(x.context, cl.default())
    assert.same({ 1 }, x:read())
  end)

  it("makes queues that report their properties", function()
    local queue = ctx:new_queue { profile = true, device = device }
    assert.same({ true, false, false }, { queue.profile, queue.out_of_order, ctx.queue.profile })
    assert.equal(ctx, queue.context)
  end)

  support.it_rejects {
    { "an unknown type", { "cl.context", "quantum", "gpu", "cpu" },
      function() cl.context { type = "quantum" } end },
    { "a name that no device has", { "abacus", device.name }, function() cl.context { name = "abacus" } end },
    { "an empty list of devices", "devices", function() cl.context { devices = {} } end },
    { "a list of values that are not devices", { "device", "string" },
      function() cl.context { devices = { "gpu" } } end },
    { "an on_error that is not a function", "on_error", function() cl.context { on_error = 1 } end },
  }
end)

describe("the module", function()
  it("has a version and a monotonic clock", function()
    assert.matches("^%d+%.%d+", cl.version)
    local start = cl.now()
    repeat until cl.now() ~= start
    assert.is_true(cl.now() > start)
  end)

  it("can be loaded again, as busted does for each file, and objects of both loads interoperate", function()
    assert.equal("2\t0\n", support.get_output(support.run_script([[
      local ctx = require("tycho").context()
      local buffer = ctx:buffer("int", { 2 })
      for name in pairs(package.loaded) do
        if name:find "^tycho" then package.loaded[name] = nil end
      end
      local cl = require "tycho"
      collectgarbage()
      local event = buffer:read_async()
      cl.wait { event }
      local value = event:wait()[1]
      ctx:release()
      collectgarbage()
      print(value, cl.stats().device_bytes)
    ]], { stock = true })))
  end)
end)
