-- Rows as hashes. A change's arguments, unless it is a delete: a count and so many names and
-- values. If it is partial, two more lists follow, each after its count: the names of its null
-- columns, and those of the columns that it is known to lack.
local TYPE = 'hash'

-- Redis removes a hash with no field, so a row whose columns are all null has this one.
local EMPTY = 'cdcsink/empty'

local function skipList(at)
  return at + 1 + tonumber(ARGV[at])
end

local function skipRow(at, isPartial)
  return isPartial and skipList(skipList(skipList(at))) or skipList(at)
end

local function prepare()
  return true
end

-- In slices, since unpack has a limit and a row has none.
local function callWithList(command, key, at)
  local last = skipList(at) - 1
  for from = at + 1, last, 1000 do
    call(command, key, unpack(ARGV, from, math.min(from + 999, last)))
  end
end

local function finish(key, isEmpty, ttl)
  if isEmpty then
    call('HSET', key, EMPTY, '')
  end
  if ttl ~= '0' then
    call('PEXPIRE', key, ttl)
  end
end

-- If the hash has all the columns that the change lacks, its others were dropped at the source.
local function removeDropped(key, at, missingAt)
  local dropped = {}
  -- With no right to HKEYS, the answer is an error, which lists no field.
  for _, name in ipairs(redis.pcall('HKEYS', key)) do
    dropped[name] = true
  end
  for i = missingAt + 1, skipList(missingAt) - 1 do
    if not dropped[ARGV[i]] then
      return
    end
    dropped[ARGV[i]] = nil
  end
  for i = at + 1, skipList(at) - 1, 2 do
    dropped[ARGV[i]] = nil
  end
  for name in pairs(dropped) do
    call('HDEL', key, name)
  end
end

-- Both take rows as a list of key, place in ARGV, key, place...
local function mergeRows(rows, ttl)
  for i = 1, #rows, 2 do
    local key, at = rows[i], rows[i + 1]
    local missingAt = skipList(skipList(at))
    if ARGV[missingAt] ~= '0' then
      removeDropped(key, at, missingAt)
    end
    call('HDEL', key, EMPTY)
    callWithList('HSET', key, at)
    callWithList('HDEL', key, skipList(at))
    finish(key, call('EXISTS', key) == 0, ttl)
  end
end

local function writeRows(rows, ttl)
  local keys = {}
  for i = 1, #rows, 2 do
    keys[#keys + 1] = rows[i]
  end
  deleteAll(keys)
  for i = 1, #rows, 2 do
    callWithList('HSET', rows[i], rows[i + 1])
    finish(rows[i], ARGV[rows[i + 1]] == '0', ttl)
  end
end
