local cl = require "tycho"
local support = require "spec.support"

local ctx = support.make_context()
local count_up = ctx:program(support.COUNT_UP_SOURCE):kernel "count_up"

describe("a host array", function()
  it("is indexed from 1, and read, written and filled from offset 0", function()
    local host = ctx:host("float", 4)
    host[1] = 2.5
    host:write({ 7 }, { offset = 1 })
    host:fill(9, { offset = 3 })
    assert.same({ 2.5, 7, 0, 9 }, host:read())
    assert.equal(string.pack("ff", 7, 0), host:read_bytes { offset = 1, count = 2 })
    assert.same({ 4, 16, "float", false, 7 }, { #host, host.bytes, host.type, host.busy, host[2.0] })
  end)

  it("receives a read at its start, and is returned", function()
    local host, buffer = ctx:host("int", { 9, 9, 9 }), ctx:buffer("int", { 1, 2, 3, 4 })
    assert.equal(host, buffer:read { into = host, offset = 2 })
    assert.same({ 3, 4, 9 }, host:read())
    assert.equal(host, buffer:read_async({ into = host, count = 1 }):wait())
    assert.equal(1, host[1])
  end)

  it("receives a buffer in batches without allocating", function()
    local buffer, host = ctx:buffer("int", 1 << 16), ctx:host("int", 256)
    local options = { into = host, count = #host, offset = 0 }
    local function read_all()
      for offset = 0, #buffer - 1, #host do
        options.offset = offset
        buffer:read(options)
        buffer:write(host)
      end
    end
    read_all()
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local bytes, heap_size = cl.stats().host_bytes, collectgarbage "count"
    read_all()
    local heap_growth = collectgarbage "count" - heap_size
    assert.equal(0, heap_growth)
    assert.equal(bytes, cl.stats().host_bytes)
  end)

  it("supplies a write with its contents at the call, even if changed or released immediately after",
    function()
    local host, buffer = ctx:host("int", 1 << 20), ctx:buffer("int", 1 << 20)
    for round = 1, 3 do
      host[#host] = round
      buffer:write(host)
      host[#host] = -1
      assert.same({ round }, buffer:read { offset = #buffer - 1 })
    end
    buffer:write(host)
    host:release()
    ctx:host("int", 1 << 20):fill(5)
    assert.same({ -1 }, buffer:read { offset = #buffer - 1 })
  end)

  it("is busy during a download, and an access waits for the download", function()
    local host, user_event = ctx:host("int", 1), ctx:user_event()
    ctx:buffer("int", { 5 }):read_async { into = host, after = user_event }
    assert.is_true(host.busy)
    user_event:complete()
    assert.equal(5, host[1])
    assert.is_false(host.busy)
  end)

  it("shares its memory with a buffer, in both directions", function()
    local host = ctx:host("int", { 1, 2 })
    local buffer = ctx:buffer("int", host, { share = true })
    for round = 1, 3 do
      host[1] = round * 10
      count_up:run(1, buffer)
      assert.equal(round * 10 + 1, host[1])
    end
    host[2] = 7
    assert.same({ 31, 7 }, buffer:read())
    assert.raises("share", function() buffer:resize(1000) end)
    buffer:fill(4)
    buffer:release()
    assert.same({ 4, 4 }, host:read())
  end)

  local host = ctx:host("uchar", { 1, 2 })
  support.it_rejects({
    { "index 0", { "0", "2" }, function() host[0] = 1 end },
    { "a write past the end", { "3", "2" }, function() host[3] = 1 end },
    { "a read past the end", { "3", "2" }, function() return host[3] end },
    { "a fractional index", "1.5", function() host[1.5] = 1 end },
    { "a value out of range", { "uchar", "256" }, function() host[1] = 256 end },
    { "a list with one bad value", "[2]", function() host:write { 0, -1 } end },
    { "a read that does not fit", { "3", "2" }, function() ctx:buffer("uchar", 3):read { into = host } end },
    { "a read of another type", { "uchar", "float" },
      function() ctx:buffer("float", 1):read { into = host } end },
    { "a huge size", "host", function() ctx:host("int", 1 << 50) end },
    { "sharing a table", { "share", "host" }, function() ctx:buffer("int", { 1 }, { share = true }) end },
  }, function() assert.same({ 1, 2 }, host:read()) end)
end)

describe("a mapping", function()
  local buffer
  before_each(function() buffer = ctx:buffer("int", { 1, 2, 3, 4 }) end)

  for _, wait in ipairs { true, false } do
    it(("shows the results of earlier commands, and writes changes back, with wait = %s"):format(wait),
      function()
      count_up:run(1, buffer)
      do
        local mapping <close> = buffer:map("read_write", { wait = wait })
        assert.same({ 2, 2, 3, 4 }, mapping:read())
        mapping[1] = 10
      end
      do
        local mapping <close> = buffer:view(1):map("write", { offset = 1, count = 1, wait = wait })
        mapping[#mapping] = 30
      end
      count_up:run(1, buffer)
      assert.same({ 11, 2, 30, 4 }, buffer:read())
    end)
  end

  it("is an error once it or its context has closed", function()
    local private_ctx = cl.context()
    local mappings = { buffer:map(), private_ctx:buffer("int", 1):map() }
    for index, closed in ipairs { mappings[1], private_ctx } do
      closed:release()
      assert.raises("released", function() return mappings[index][1] end)
    end
  end)

  it("keeps its memory when the buffer is released", function()
    local mapping <close> = buffer:map()
    buffer:release()
    ctx:buffer("int", { 9, 9, 9, 9 }):read()
    assert.same({ 1, 2, 3, 4 }, mapping:read())
  end)

  it("for reading allows other read mappings, and no write", function()
    local first <close>, second = buffer:map "read", buffer:map "read"
    assert.same({ 1, 4 }, { first[1], second[4] })
    assert.raises("read", function() first[1] = 0 end)
    assert.raises("read", function() first:fill(0) end)
    assert.raises("read", function() ctx:buffer("int", 1):read { into = first } end)
    assert.raises("mapped", function() buffer:map "write" end)
  end)

  it("is the source or target of another buffer's transfer", function()
    local other = ctx:buffer("int", 4)
    do
      local mapping <close> = buffer:map()
      other:write(mapping)
      count_up:run(1, other)
      other:read_async { into = mapping }
    end
    assert.same({ 2, 2, 3, 4 }, buffer:read())
  end)

  for name, use in pairs {
    ["a launch"] = function() count_up:run(1, buffer) end,
    ["a launch on a view"] = function() count_up:run(1, buffer:view(0)) end,
    ["a resize"] = function() buffer:resize(1000) end,
    ["an append"] = function() buffer:append(1) end,
    ["a clear"] = function() buffer:clear() end,
    ["a write"] = function() buffer:write { 0 } end,
    ["a copy into it"] = function() ctx:buffer("int", 1):copy_to(buffer) end,
    ["a second mapping"] = function() buffer:map "read" end,
  } do
    it("makes " .. name .. " an error until it closes", function()
      local mapping = buffer:map()
      assert.raises("mapped", use)
      mapping:release()
      assert.same({ 1, 2, 3, 4 }, buffer:read())
    end)
  end
end)

describe("the pool", function()
  it("reuses released memory, zeroes it, and frees it on trim", function()
    local private_ctx <close> = cl.context()
    local initial_pool_bytes = cl.stats().pool_bytes
    for _ = 1, 5 do
      local buffer <close> = private_ctx:buffer("int", 1 << 18)
      assert.is_true(buffer:read_bytes() == ("\0"):rep(1 << 20))
      buffer:fill(7)
    end
    private_ctx:finish()
    local pooled_bytes = cl.stats().pool_bytes - initial_pool_bytes
    assert.is_true(pooled_bytes >= 1 << 20 and pooled_bytes < 4 << 20, pooled_bytes)
    assert.equal(pooled_bytes, private_ctx:trim())
    assert.equal(initial_pool_bytes, cl.stats().pool_bytes)
  end)

  it("zeroes reused memory when the command that would have overwritten it is skipped", function()
    local private_ctx <close> = cl.context()
    local user_event = private_ctx:user_event()
    private_ctx:buffer("int", { 7, 7 }):release()
    local buffer = private_ctx:buffer("int", 2)
    buffer:fill(1, { after = user_event })
    user_event:fail "injected failure"
    assert.raises("injected failure", function() private_ctx:finish() end)
    assert.same({ 0, 0 }, buffer:read())
  end)

  it("never reuses memory that a queued command still accesses", function()
    local user_event, queue = ctx:user_event(), ctx:new_queue()
    local old_buffer, saved = ctx:buffer("int", { 1 }), ctx:buffer("int", 1)
    old_buffer:copy_to(saved, { queue = queue, after = user_event })
    old_buffer:fill(2, { queue = queue })
    old_buffer:release()
    local new_buffer = ctx:buffer("int", { 3 })
    assert.same({ 3 }, new_buffer:read())
    user_event:complete()
    ctx:finish()
    assert.same({ { 1 }, { 3 } }, { saved:read(), new_buffer:read() })
  end)
end)
