-- Rows as JSON strings. A change's arguments, unless it is a delete: the row, and if that is
-- partial, an object with the names of the columns that it is known to lack.
local TYPE = 'string'

local function closingQuote(json, at)
  repeat
    at = string.find(json, '"', at + 1, true)
    local before = at - 1
    while string.byte(json, before) == 92 do
      before = before - 1
    end
  until (at - before) % 2 == 1
  return at
end

-- Visits each name of an object with the member's whole text. Values are never decoded, since Lua
-- would round their numbers. Raises an error if the text is no object.
local function eachMember(json, visit)
  local at, depth = select(2, string.find(json, '^%s*{')), 1
  local name, from
  while depth > 0 do
    at = string.find(json, '[",{}%[%]]', at + 1)
    local mark = string.sub(json, at, at)
    if mark == '"' then
      local close = closingQuote(json, at)
      if not name then
        name, from = string.sub(json, at + 1, close - 1), at
      end
      at = close
    elseif mark == '{' or mark == '[' then
      depth = depth + 1
    else
      if depth == 1 and name then
        -- A name has several spellings, if it has escapes.
        local escaped = string.find(name, '\\', 1, true)
        visit(escaped and cjson.decode('"' .. name .. '"') or name, string.sub(json, from, at - 1))
        name = nil
      end
      depth = mark == ',' and depth or depth - 1
    end
  end
end

-- If the stored row has all the columns that the change lacks, its others were dropped at the source.
local function merge(stored, partial, missing)
  local names, members, current = {}, {}, {}
  local function put(name, member)
    names[#names + 1] = not members[name] and name or nil
    members[name] = member
  end
  eachMember(stored, put)
  local hasMissing = missing ~= '{}'
  eachMember(missing, function(name)
    current[name], hasMissing = true, hasMissing and members[name] ~= nil
  end)
  eachMember(partial, function(name, member)
    current[name] = true
    put(name, member)
  end)
  local kept = {}
  for _, name in ipairs(names) do
    kept[#kept + 1] = (current[name] or not hasMissing) and members[name] or nil
  end
  return '{' .. table.concat(kept, ',') .. '}'
end

local function skipRow(at, isPartial)
  return at + (isPartial and 2 or 1)
end

-- Gets a partial change ready, and says whether it can be applied.
local function prepare(key, at)
  local ok, merged = pcall(merge, call('GET', key), ARGV[at], ARGV[at + 1])
  ARGV[at] = merged
  return ok
end

-- Writes rows, given as a list of key, place in ARGV, key, place...
local function writeRows(rows, ttl)
  for i = 2, #rows, 2 do
    rows[i] = ARGV[rows[i]]
  end
  setAll(rows, ttl)
end

local mergeRows = writeRows
