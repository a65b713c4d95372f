-- Applies n changes of one table, each unless a guard refuses it. Follows json.lua or hash.lua.
--   KEYS: n rows, their n guards, the table's floor.
--   ARGV: the ttls of a row, a guard and a tombstone; a letter per change (w whole, p partial,
--         d delete); the table's owners, with spaces between; then each change's guard and row.
-- A call across slots declares only its first key. All its keys, with n floors, end ARGV.
-- Answers with an index and a reason for each change that was not applied. See BatchWrite.
local rowTtl, guardTtl, tombstoneTtl, kinds = unpack(ARGV, 1, 4)
local n, KEYS = #kinds, KEYS
local byte, match = string.byte, string.match
local PARTIAL, DELETE = byte('pd', 1, 2)
local WRONG_TYPE, NO_ROW, NOT_JSON, OTHER_TABLE = 1, 2, 3, 4

-- Every key is read before any is written, so a slot that is not served here fails the call whole.
local stored, floors, anyRow = {}, {}, true
if ACROSS_SLOTS then
  KEYS = {unpack(ARGV, #ARGV - 3 * n + 1)}
  for i = 1, n do
    stored[i], floors[i] = unpack(call('MGET', KEYS[n + i], KEYS[2 * n + i]))
  end
else
  stored = call('MGET', unpack(KEYS, n + 1))
  anyRow = call('EXISTS', unpack(KEYS, 1, n)) > 0
end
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

-- Takes the version from a guard that has the owner, epoch and scheme of the first change's guard.
local USUAL = string.format('^1|%s|[rd]|[^|]*|(%s.+)',
  match((string.gsub(ARGV[6], '%-', '%%-')), '^1|([^|]*)|.|[^|]*|([^:]*:[^:]*:)'))

local function isUsualAndOlder(storedGuard, version)
  return not storedGuard or (match(storedGuard, USUAL) or version) < version
end

-- Gives the reason to refuse a change, or else nil and the guard to store.
local function check(old, floor, guard)
  local version = match(guard, USUAL)
  if version and isUsualAndOlder(old, version) and isUsualAndOlder(floor, version) then
    return nil, guard
  end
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
  return nil, guard
end

-- Plans change i, whose row is at ARGV[at], or gives the reason to refuse it. Writes nothing.
local function plan(i, kind, at)
  local key, old, floor, guard = KEYS[i], stored[i], floors[i] or stored[n + 1], ARGV[at - 1]
  local reason
  if old or floor then
    reason, guard = check(old, floor, guard)
  end
  if reason then
    return reason
  end

  local found = anyRow and call('TYPE', key).ok or 'none'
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

local at = 7
for i = 1, n do
  local kind = byte(kinds, i)
  local reason = plan(i, kind, at)
  if reason then
    add(refused, i - 1, reason)
  end
  at = 1 + (kind == DELETE and at or skipRow(at, kind == PARTIAL))
end

-- Guards go first: a full Redis refuses only a script's first write, and would let a DEL pass.
setAll(guards, guardTtl)
setAll(tombstones, tombstoneTtl)
deleteAll(gone)
writeRows(whole, rowTtl)
mergeRows(partial, rowTtl)
return refused
