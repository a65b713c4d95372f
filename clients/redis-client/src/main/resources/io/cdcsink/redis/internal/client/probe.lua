-- Tries each command in ARGV on the key KEYS[1], and leaves no key behind.
local key = KEYS[1]
local arguments = {
  mset = {''}, set = {''}, hset = {'f', ''}, hget = {'f'}, hdel = {'f'}, pexpire = {'1'},
}

local function try(command)
  local reply = redis.pcall(command, key, unpack(arguments[command] or {}))
  if type(reply) == 'table' and reply.err then
    -- Redis 6 does not say which command it denied.
    return redis.error_reply(reply.err .. " (trying to run the '" .. command .. "' command)")
  end
end

-- DEL comes first, since a full Redis lets a script go on once it has written: it can still start.
for _, command in ipairs(ARGV) do
  local failure = try('del') or try(command)
  if failure then
    return failure
  end
end
return try('del') or {}
