-- Many keys in one command where their slots allow, since a command from Lua costs more than a key.
local call, ARGV = redis.call, ARGV
local ACROSS_SLOTS = #KEYS == 1

-- Takes a list of key, value, key, value... A ttl is in milliseconds, and '0' is none.
local function setAll(list, ttl)
  if ttl ~= '0' then
    for i = 1, #list, 2 do
      call('SET', list[i], list[i + 1], 'PX', ttl)
    end
  else
    local step = ACROSS_SLOTS and 2 or math.max(#list, 1)
    for i = 1, #list, step do
      call('MSET', unpack(list, i, i + step - 1))
    end
  end
end

local function deleteAll(keys)
  local step = ACROSS_SLOTS and 1 or math.max(#keys, 1)
  for i = 1, #keys, step do
    call('DEL', unpack(keys, i, i + step - 1))
  end
end
