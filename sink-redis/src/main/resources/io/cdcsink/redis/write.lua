-- Applies n changes of one table, each unless a guard refuses it. Follows json.lua or hash.lua.
--   KEYS: n rows, their n guards, the table's floor.
--   ARGV: the ttls of a row, a guard and a tombstone; a letter per change (w whole, p partial,
--         d delete); the table's owners, with spaces between; n new guards; then each row.
-- Answers with a place and a reason for each change that it did not apply. See Writer.
local rowTtl, guardTtl, tombstoneTtl, kinds = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local n = #kinds
local PARTIAL, DELETE = string.byte('pd', 1, 2)
local WRONG_TYPE, NO_ROW, NOT_JSON, OTHER_TABLE = 1, 2, 3, 4

local stored = redis.call('MGET', unpack(KEYS, n + 1))
local floor = stored[n + 1]
local anyRow = redis.call('EXISTS', unpack(KEYS, 1, n)) > 0
local guards, tombstones, whole, partial, gone, refused = {}, {}, {}, {}, {}, {}

local function add(list, first, second)
  local size = #list
  list[size + 1], list[size + 2] = first, second
end

local function isOfAnotherTable(guard)
  local owner = string.match(guard, '^1|([^|]+)|')
  if not owner or owner == ARGV[5] then
    return false
  end
  for own in string.gmatch(ARGV[5], '%S+') do
    if isSameTable(owner, own) then
      return false
    end
  end
  return true
end

-- Plans change i, whose row is at ARGV[at], or gives the reason why not. Writes nothing.
local function plan(i, kind, at)
  local key, old, guard = KEYS[i], stored[i], ARGV[5 + i]
  local oldOrder = old and order(old, guard)
  if old and isOfAnotherTable(old) then
    return OTHER_TABLE
  elseif old and (oldOrder or 1) > 0 then
    return old
  elseif floor and (order(floor, guard) or 1) > 0 then
    return floor
  elseif oldOrder == 0 then
    -- A replay keeps the first source time.
    local owner, state, _, version = string.match(guard, GUARD)
    guard = table.concat({'1', owner, state, (select(3, string.match(old, GUARD))), version}, '|')
  end

  local found = anyRow and redis.call('TYPE', key).ok or 'none'
  if found ~= TYPE and found ~= 'none' then
    return WRONG_TYPE
  elseif kind == DELETE then
    gone[#gone + 1] = key
  elseif kind ~= PARTIAL then
    add(whole, key, at)
  elseif found == 'none' or (old and floor and order(old, floor) == -1) then
    -- The row is missing, or a truncate is about to remove it. Only in a cache is that normal.
    if rowTtl == '0' then
      return NO_ROW
    end
    gone[#gone + 1] = key
  elseif prepare(key, at) then
    add(partial, key, at)
  else
    return NOT_JSON
  end
  add(kind == DELETE and tombstoneTtl ~= guardTtl and tombstones or guards, KEYS[n + i], guard)
end

local at = 6 + n
for i = 1, n do
  local kind = string.byte(kinds, i)
  local reason = plan(i, kind, at)
  if reason then
    add(refused, i - 1, reason)
  end
  at = kind == DELETE and at or skipRow(at, kind == PARTIAL)
end

-- Guards go first: a full Redis refuses only a script's first write, and would let a DEL pass.
setAll(guards, guardTtl)
setAll(tombstones, tombstoneTtl)
deleteAll(gone)
writeRows(whole, rowTtl)
mergeRows(partial, rowTtl)
return refused
