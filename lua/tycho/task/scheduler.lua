-- Delivers driver notifications to a context's `on_error` listener, through watchers that polls and explicit
-- waits run.
local core = require "tycho.core"

local scheduler = {}

---@type table<tycho.Context, { listener: fun(notification: string), scope: tycho.Scope? }>
local subscriptions = setmetatable({}, { __mode = "k" })

---@param ctx tycho.Context
---@param listener fun(notification: string)
function scheduler.set_notification_listener(ctx, listener)
  subscriptions[ctx] = { listener = listener, scope = core.get_scope() }
end

---Queues a watcher for each pending driver notification. A poll calls this function before it runs the
---watchers, if any notification is pending.
function scheduler.take_notifications()
  for ctx, subscription in next, subscriptions do
    -- The default context outlives the scope that first used it.
    local scope = subscription.scope and not subscription.scope.released and subscription.scope or nil
    for notification in function() return not ctx.released and core.take_notification(ctx) or nil end do
      core.call_in_scope(scope, core.add_watcher, nil,
        function() core.call_script(subscription.listener, notification) end)
    end
  end
end

return scheduler
