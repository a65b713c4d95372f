-- Rows as hashes. A change's arguments, unless it is a delete: a count and so many names and
-- values, then a count and the names of so many null columns.
local TYPE = 'hash'

local function skipList(at)
  return at + 1 + tonumber(ARGV[at])
end

local function skipRow(at)
  return skipList(skipList(at))
end

local function prepare()
  return true
end

-- In slices, since unpack has a limit and a row has none.
local function callWithList(command, key, at)
  local last = skipList(at) - 1
  for from = at + 1, last, 1000 do
    redis.call(command, key, unpack(ARGV, from, math.min(from + 999, last)))
  end
end

-- Sets the fields of rows, given as a list of key, place in ARGV, key, place...
local function mergeRows(rows, ttl)
  for i = 1, #rows, 2 do
    local key, at = rows[i], rows[i + 1]
    callWithList('HSET', key, at)
    callWithList('HDEL', key, skipList(at))
    if ttl ~= '0' then
      redis.call('PEXPIRE', key, ttl)
    end
  end
end

local function writeRows(rows, ttl)
  local keys = {}
  for i = 1, #rows, 2 do
    keys[#keys + 1] = rows[i]
  end
  deleteAll(keys)
  mergeRows(rows, ttl)
end
