---@meta

---@class tycho.ScopeOptions
---@field device_quota? integer The maximum bytes of the buffers and images that the scope and its nested scopes allocate.
---@field on_error? fun(message: string, scope: tycho.Scope) Receives the errors of its callbacks and coroutines.

---A scope owns the objects, callbacks, spawned coroutines, tasks, background builds and scopes that are made while it
---runs, and whatever these make later. It lives until it is closed, and `release` closes it too.
---@class tycho.Scope: tycho.Object
---@field device_bytes integer The memory of the live buffers and images that it and its nested scopes allocated.
---@field device_quota? integer
local Scope = {}

---Calls `fn` in the scope, and returns its results. In a coroutine `fn` may yield, and the scope is left until the
---coroutine is resumed.
---@param fn function
---@param ... any Arguments for `fn`.
---@return any ...
function Scope:run(fn, ...) end

---Closes its nested scopes, cancels its callbacks, coroutines, tasks and builds, and releases its objects. Commands
---that are already queued still run. A second call does nothing.
function Scope:close() end
