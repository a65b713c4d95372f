-- Many keys in one call, since each call from Lua costs more than a key does.

-- Takes a list of key, value, key, value... A ttl is in milliseconds, and '0' is none.
local function setAll(list, ttl)
  if ttl ~= '0' then
    for i = 1, #list, 2 do
      redis.call('SET', list[i], list[i + 1], 'PX', ttl)
    end
  elseif #list > 0 then
    redis.call('MSET', unpack(list))
  end
end

local function deleteAll(keys)
  if #keys > 0 then
    redis.call('DEL', unpack(keys))
  end
end
