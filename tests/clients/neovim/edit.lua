-- Uses Neovim's own commands and keys, and looks at what its buffers and lists then hold.

local ROOM = "files/Cove/Room1.arc/dzr/room.dzr.ron"
local STAGE = "files/Cove/Stage.arc/dzs/stage.dzs.ron"

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function has(haystack, needle)
  return haystack:find(needle, 1, true) ~= nil
end

local function await(what, is_done)
  if not vim.wait(60000, is_done, 10) then
    error(what .. " did not happen in\n" .. text() .. vim.inspect(vim.diagnostic.get(0)))
  end
end

local function await_text(words)
  await(words, function() return has(text(), words) end)
end

local function client()
  return vim.lsp.get_clients({ bufnr = 0, name = "dzx" })[1]
end

local function open(path)
  vim.cmd.edit({ vim.fn.fnameescape(path), bang = true })
  await("attaching", client)
end

--- Puts the cursor at the start of these words.
local function point(words)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V\\C" .. words, "cW") > 0, "no " .. words .. " in\n" .. text())
end

local function replace(old, new)
  point(old)
  local row, column = vim.fn.line(".") - 1, vim.fn.col(".") - 1
  vim.api.nvim_buf_set_text(0, row, column, row, column + #old, vim.split(new, "\n"))
end

--- Waits until exactly these words are underlined.
local function await_underlined(expected)
  await("underlining " .. vim.inspect(expected), function()
    local words = vim.tbl_map(function(it)
      return vim.fn.getline(it.lnum + 1):sub(it.col + 1, it.end_col)
    end, vim.diagnostic.get(0))
    return vim.deep_equal(words, expected)
  end)
end

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, client().offset_encoding)
  return assert(client():request_sync("textDocument/" .. method, params, 60000)).result
end

--- Takes the first completion for the end of `typed`.
local function complete(typed)
  point(typed)
  vim.fn.cursor(0, vim.fn.col(".") + #typed)
  local item = ask("completion").items[1]
  local range = item.textEdit.range
  vim.lsp.util.apply_text_edits({ { range = range, newText = "" } }, vim.fn.bufnr(), client().offset_encoding)
  vim.fn.cursor(range.start.line + 1, range.start.character + 1)
  vim.snippet.expand(item.textEdit.newText)
  vim.snippet.stop()
end

local function fix(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.title == title end })
end

local function list(command)
  local items
  command({ on_list = function(found) items = found.items end })
  await("a list", function() return items end)
  return items
end

local function test(name, body)
  open(ROOM)
  await_underlined({})
  body()
  print("ok  " .. name .. "\n")
end

vim.o.virtualedit = "onemore"
vim.o.showmode = false

test("a finding is on its field, after Japanese and with CRLF", function()
  vim.bo.fileformat = "dos"
  replace("spawn_id: 1,", "/* 出口😀 */ spawn_id: 9,")
  await_underlined({ "9" })
  assert(vim.diagnostic.get(0)[1].code == "missing-spawn")
  replace("9, dest", ", dest")
  complete("😀 */ spawn_id: ")
  await_text("😀 */ spawn_id: 0, dest_room")
  await_underlined({})
end)

test("an English word becomes a whole entry", function()
  replace('(name: "ATdoor"', 'bokob\n            (name: "ATdoor"')
  await_underlined({ "bokob" })
  complete("bokob")
  await_text('(name: "Bk", pos: (0.0, 0.0, 0.0)')
  await_underlined({})
end)

test("a quick fix corrects a spelling", function()
  replace("JoyPendant", "JoyPendnt")
  await_underlined({ "JoyPendnt" })
  fix("Change to JoyPendant")
  await_text("JoyPendant")
end)

test("hover and hints explain values", function()
  point("0x4000")
  assert(has(ask("hover").contents.value, "90°"))
  await("a hint", function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(it)
      return it.inlay_hint.label == "ChestAppears"
    end)
  end)
end)

test("an exit leads into the game, read-only, and back", function()
  point("1, dest_room")
  vim.lsp.buf.definition()
  await("the jump", function() return has(vim.fn.bufname(), "Room0.arc") and client() end)
  assert(vim.bo.readonly and has(vim.fn.getline("."), "spawn_id: 1"))
  local found = list(function(options) vim.lsp.buf.references({ includeDeclaration = false }, options) end)
  assert(#found == 1 and vim.endswith(found[1].filename, ROOM) and has(found[1].text, "index: 0"))
end)

test("the outline has the actors", function()
  local symbols = list(vim.lsp.buf.document_symbol)
  assert(vim.iter(symbols):any(function(it) return has(it.text, "Fkeeth") end))
end)

test("formatting keeps comments", function()
  local tidy = text()
  replace('        (magic: "ACTR", entries: [', '(magic:"ACTR" ,entries:[')
  vim.lsp.buf.format({ timeout_ms = 60000, formatting_options = { insertSpaces = true, tabSize = 4 } })
  assert(text() == tidy, text())
end)

test("an unsaved buffer counts, and a removal renumbers it", function()
  assert(vim.system({ "dzx", "checkout", "--stage", "Cove" }):wait().code == 0)
  replace("event_index: 1", "event_index: 3")
  await_underlined({ "3" })
  open(STAGE)
  replace('1, name: "ChestAppears"',
    '1, name: "CoveView"),\n(index: 2, name: "CoveView"),\n(index: 3, name: "ChestAppears"')
  vim.cmd.buffer(ROOM)
  await_underlined({})
  vim.cmd.buffer(STAGE)
  point('index: 2, name: "CoveView"')
  fix("Remove EVNT 2 and renumber")
  await_text('(index: 2, name: "ChestAppears"')
  vim.cmd.buffer(ROOM)
  await_text("event_index: 2")
  vim.cmd("silent wall")
  assert(vim.system({ "dzx", "build" }):wait().code == 0)
end)

test("a patch's query and dzx.ron are served, and other RON is not", function()
  open("other.ron")
  vim.fn.setline(1, "Config(width: 3,,")
  local other = vim.fn.bufnr()
  open("patches/bats.ron")
  vim.fn.setline(1, 'Patch(format: 2, game: WindWaker, steps: [Remove(where: "name = Fke")])')
  complete("Fke")
  await_text('"name = Fkeeth"')
  open("dzx.ron")
  replace("WindWaker", "WindWakr")
  await_underlined({ "WindWakr" })
  assert(#vim.diagnostic.get(other) == 0)
end)
