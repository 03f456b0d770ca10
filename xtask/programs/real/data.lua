-- Numbers, strings and tables: what rests on arithmetic, conversions and the C library.

local state = 42
local function random(limit)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % limit
end

local function digest(text)
  local hash = 0
  for i = 1, #text do hash = (hash ~ text:byte(i)) * 1099511628211 end
  return ("%d bytes, %016x"):format(#text, hash)
end

local edges = {0, 1, -1, 7, -7, 255, 1 << 31, 1 << 53, math.maxinteger, math.mininteger,
               0.0, -0.0, 0.1, -2.5, 2^53, 2^63, -2^63, 1e308, 5e-324, math.huge, -math.huge}
for _, operator in ipairs {"+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>", "<", "<=", "=="} do
  local apply, results = load("local a, b = ... return a " .. operator .. " b", "=edge"), {}
  for _, a in ipairs(edges) do
    for _, b in ipairs(edges) do
      local _, result = pcall(apply, a, b)
      -- The sign of a NaN is not specified.
      results[#results + 1] = result ~= result and "nan" or ("%q"):format(result)
    end
  end
  print(operator, digest(table.concat(results, " ")))
end
for _, x in ipairs(edges) do
  print(x, math.tointeger(x), math.floor(x), math.abs(x), ("%a %.17g %10.3e"):format(x, x, x))
end
print(math.sin(1), math.exp(2), math.log(8, 2), math.sqrt(2), math.fmod(-7, 3), math.ult(1, -1))
print(tonumber "0x1.8p3", tonumber " 12 ", tonumber("zz", 36), tonumber "1e", tonumber "9223372036854775808")
math.randomseed(2024)
print(math.random(1000), math.random(-5, 5), math.random(), math.random(0))

print(("%5d|%-5d|%05d|%+d|%x|%#o|%c|%%"):format(42, 42, -42, 42, 255, 8, 65))
print(("%10s|%-10s|%.2s|%q"):format("right", "left", "cut", "a\0\n\"b\""))
print(("%.0f|%8.3f|%g|%g|%G"):format(2.5, math.pi, 1e15, 1e-5, 1e100))
local layout = "<i1 I2 i3 >i8 f d z s2"
local packed = layout:pack(-128, 65535, -70000, math.mininteger, 1.5, math.pi, "zero", "counted")
print(digest(packed), layout:unpack(packed))
print(utf8.char(72, 228, 8364, 128512), utf8.len "h\u{e4}\u{20ac}", utf8.codepoint("\u{1f600}"), utf8.len "\xff")
print(os.date("!%Y-%m-%d %H:%M:%S %j", 1234567890))

local words = {}
for i = 1, 60000 do
  local letters = {}
  for j = 1, 2 + random(4) do letters[j] = 97 + random(12) end
  words[i] = string.char(table.unpack(letters))
end
local text = table.concat(words, " ")
print(digest(text:gsub("(%a)(%a*)", function(first, rest) return first:upper() .. rest:reverse() end)))
print(digest(text:gsub("%f[%a](%a)%1", "<%0>")), text:find "a+b-c?l%s", ("f(a(b)c)d"):match "%b()")

local counts, distinct = {}, {}
for word in text:gmatch "%a+" do
  if not counts[word] then distinct[#distinct + 1] = word end
  counts[word] = (counts[word] or 0) + 1
end
table.sort(distinct, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
print(#distinct, table.concat(distinct, " ", 1, 12), digest(table.concat(distinct)))

local mixed = {}
for i = 1, 200000 do mixed[i] = i % 2 == 0 and random(1 << 30) or random(1 << 30) + 0.5 end
table.sort(mixed)
for i = 2, #mixed do assert(mixed[i - 1] <= mixed[i]) end
table.move(mixed, 1, 1000, 500)
print(mixed[1], mixed[777], table.remove(mixed, 100000), table.remove(mixed), #mixed)

local file = io.tmpfile()
for i = 1, 1000 do file:write(i, " ", i / 8, "\n") end
file:seek "set"
local sum = 0
for whole, eighth in file:lines("n", "n") do sum = sum + whole * eighth end
print(sum, file:seek "end", file:close())

local Complex = {}
Complex.__index = Complex
local function complex(re, im) return setmetatable({re = re, im = im}, Complex) end
function Complex.__add(a, b) return complex(a.re + b.re, a.im + b.im) end
function Complex.__mul(a, b) return complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re) end
function Complex:escapes() return self.re * self.re + self.im * self.im > 4 end
for y = -10, 10 do
  local row = {}
  for x = -40, 12 do
    local c, z, steps = complex(x / 20, y / 9), complex(0, 0), 0
    repeat z, steps = z * z + c, steps + 1 until steps == 500 or z:escapes()
    row[#row + 1] = steps == 500 and "#" or steps % 10
  end
  print(table.concat(row))
end
