local api = require "scripts.dev.definitions"
local cl = require "tycho"
local members = require "tycho.cli.prompt.members"
local support = require "spec.support"

local ctx = support.make_context()
local program = ctx:program(support.COUNT_UP_SOURCE)

-- Returns the fields and functions of the class `name` and of its parents, indexed by name.
local function get_declared_members(name, entries)
  local class = assert(api.classes[name], name .. " is not defined")
  entries = entries or {}
  for _, parent in ipairs(class.parents) do
    get_declared_members(parent, entries)
  end
  for _, list in ipairs { class.fields, class.functions } do
    for _, entry in ipairs(list) do
      entries[entry.name] = not entry.name:find "^%[" and entry or nil
    end
  end
  return entries
end

local function join_sorted_keys(set)
  local names = {}
  for name in pairs(set) do
    names[#names + 1] = name
  end
  table.sort(names)
  return table.concat(names, " ")
end

local scope = cl.new_scope()
teardown(function() scope:close() end)

local function make_buffer() return ctx:buffer("int", 1) end
local function make_image() return ctx:image { width = 1, height = 1 } end
local function make_kernel() return program:kernel "count_up" end
local function tune(options) return cl.tune(make_kernel():set_args(make_buffer()), options) end

local INSTANCE_FACTORIES = {
  tycho = function() return cl end,
  ["tycho.Math"] = function() return cl.math end,
  ["tycho.Platform"] = function() return ctx.platform end,
  ["tycho.Device"] = function() return ctx.device end,
  ["tycho.Context"] = function() return ctx end,
  ["tycho.Queue"] = function() return ctx:new_queue() end,
  ["tycho.Program"] = function() return program end,
  ["tycho.Kernel"] = make_kernel,
  ["tycho.Buffer"] = make_buffer,
  ["tycho.Expression"] = function() return make_buffer() + 1 end,
  ["tycho.HostArray"] = function() return ctx:host("int", 1) end,
  ["tycho.Image"] = make_image,
  ["tycho.Sampler"] = function() return ctx:sampler() end,
  ["tycho.Event"] = function() return ctx:user_event() end,
  ["tycho.Scope"] = function() return scope end,
  ["tycho.Task"] = function() return cl.task(print) end,
  ["tycho.Param"] = function() return cl.param(1) end,
  ["tycho.Profile"] = function()
    return cl.profile(function() end)
  end,
  ["tycho.Stats"] = cl.stats,
  ["tycho.Parameter"] = function() return make_kernel().params[1] end,
  ["tycho.Timing"] = function() return make_kernel():bench({ 1, runs = 1 }, make_buffer()) end,
  ["tycho.Variant"] = function() return (tune { size = 1, runs = 1 }) end,
}

describe("the reference", function()
  it("is what `make docs` generates from the definitions", function()
    local generated = support.get_output(support.run_tycho { "scripts/dev/reference.lua" })
    assert(generated == support.read_file "docs/reference.md", "docs/reference.md is stale; run `make docs`")
  end)
end)

describe("the definitions", function()
  it("have no class with functions that goes unchecked", function()
    local included = {}
    for name in pairs(INSTANCE_FACTORIES) do
      for _, parent in ipairs(api.classes[name].parents) do
        included[parent] = true
      end
    end
    for _, class in ipairs(api.classes) do
      assert(not class.functions[1] or INSTANCE_FACTORIES[class.name] or included[class.name], class.name)
    end
  end)

  for name in join_sorted_keys(INSTANCE_FACTORIES):gmatch "%S+" do
    it("of " .. name .. " have what the module registers, and no more", function()
      local object, entries = INSTANCE_FACTORIES[name](), get_declared_members(name)
      local undefined, absent = {}, {}
      -- A class's description covers its OpenCL properties collectively, so they need no field each.
      local properties = api.classes[name].text:find "Each `CL_" and object:info() or {}
      for member in pairs(members(object)) do
        undefined[member] = not entries[member] and properties[member] == nil and object[member] ~= nil or nil
      end
      for member, entry in pairs(entries) do
        local is_present = entry.params and type(object[member]) == "function"
          or not entry.params and (entry.is_optional or object[member] ~= nil)
        absent[member] = not is_present or nil
      end
      local mismatches = { undefined = join_sorted_keys(undefined), absent = join_sorted_keys(absent) }
      assert.same({ undefined = "", absent = "" }, mismatches)
    end)
  end

  -- The error for an unknown option lists the valid ones.
  for _, case in ipairs {
    { "DeviceFilter", cl.devices },
    { "ContextOptions", cl.context },
    { "CacheOptions", cl.cache },
    { "WaitOptions", function(options) cl.wait({}, options) end },
    { "PollOptions", cl.poll },
    { "ScopeOptions", cl.new_scope },
    { "TuneOptions", function(options) tune { size = 1, nonsense = options.nonsense } end },
    { "QueueOptions", function(options) ctx:new_queue(options) end },
    { "ProgramOptions", function(options) ctx:program("", options) end },
    { "BufferOptions", function(options) ctx:buffer("int", 1, options) end },
    { "ImageOptions", function(options) ctx:image(options) end },
    { "LoadImageOptions", function(options) ctx:load_image("x.png", options) end },
    { "SamplerOptions", function(options) ctx:sampler(options) end },
    { "Range", function(options) make_kernel():run(options) end },
    { "ReadOptions", function(options) make_buffer():read(options) end },
    { "PartOptions", function(options) make_buffer():write({}, options) end },
    { "RunOptions", function(options) make_buffer():fill(0, options) end },
    { "CopyOptions", function(options) make_buffer():copy_to(make_buffer(), options) end },
    { "MapOptions", function(options) make_buffer():map("read", options) end },
    { "SaveOptions", function(options) make_buffer():save("x.png", options) end },
    { "RegionOptions", function(options) make_image():fill(0, options) end },
    { "ImageReadOptions", function(options) make_image():read(options) end },
  } do
    it("of tycho." .. case[1] .. " have the options that are accepted", function()
      local valid = {}
      for option in
        assert.raises("nonsense", case[2], { nonsense = 1 }):match "ones are (.-) %[":gmatch "[%w_]+"
      do
        valid[option] = true
      end
      assert.equal(join_sorted_keys(valid), join_sorted_keys(get_declared_members("tycho." .. case[1])))
    end)
  end
end)
