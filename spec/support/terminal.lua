-- Runs the executable on a pseudo-terminal. See docs/testing.md.
local busted = require "busted"
local cl = require "tycho"
local support = require "spec.support"

if support.is_windows then return function() support.require_linux "the terminal is a POSIX one" end end
local pty = require "spec.pty"

local TIMEOUT_SECONDS = 40

local Terminal = {}
Terminal.__index = Terminal

function Terminal:send_keys(keys) assert(pty.write_bytes(self.descriptor, keys)) end

-- Appends available output to `self.text`. Returns false once the terminal has closed.
function Terminal:read_output(deadline, description)
  if cl.now() > deadline then
    busted.fail(("timed out waiting for %s; the output was:\n%s"):format(description, self.text), 3)
  end
  local bytes = pty.read_bytes(self.descriptor, 100)
  self.text = self.text .. (bytes or "")
  return bytes ~= nil
end

-- Waits for `text`, and returns the output from the end of the previous match to the end of this one.
function Terminal:expect(text)
  local deadline, start_position = cl.now() + TIMEOUT_SECONDS, self.position
  repeat
    local _, end_position = self.text:find(text, start_position, true)
    if end_position then
      self.position = end_position + 1
      return self.text:sub(start_position, end_position)
    end
  until not self:read_output(deadline, "'" .. text .. "'")
  busted.fail(("the process ended without '%s', after:\n%s"):format(text, self.text), 2)
end

-- Waits until the process sleeps, as it would before a user's next key press.
function Terminal:wait_until_blocked()
  local deadline = cl.now() + TIMEOUT_SECONDS
  while not support.read_file(("/proc/%d/stat"):format(self.process)):find "%) S" do
    self:read_output(deadline, "the process to block")
  end
end

-- Waits for the process to exit, and returns its status and its whole output.
function Terminal:wait_for_exit()
  local deadline = cl.now() + TIMEOUT_SECONDS
  repeat
  until not self:read_output(deadline, "the process to exit")
  self.status = pty.wait_for_exit(self.descriptor, self.process)
  return self.status, self.text
end

function Terminal:__close()
  self.status = self.status or pty.wait_for_exit(self.descriptor, self.process, true)
end

-- Options: cwd, env, columns, and redirect (shell text).
return function(arguments, options)
  options = options or {}
  local env = { TERM = "xterm", XDG_STATE_HOME = support.make_directory(), EDITRC = "/dev/null",
    LC_ALL = "C.UTF-8" }
  for name, value in pairs(options.env or {}) do
    env[name] = value
  end
  local words = { "cd", support.quote_word(options.cwd or "."), "&& exec env" }
  for name, value in pairs(env) do
    words[#words + 1] = support.quote_word(name .. "=" .. value)
  end
  for _, word in ipairs { support.executable, table.unpack(arguments) } do
    words[#words + 1] = support.quote_word(word)
  end
  words[#words + 1] = options.redirect
  local descriptor, process = assert(pty.spawn(table.concat(words, " "), options.columns or 100))
  return setmetatable({ descriptor = descriptor, process = process, text = "", position = 1 }, Terminal)
end
