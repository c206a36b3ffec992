import { expect, test } from "bun:test";
import { editConfig } from "../../../plugins/providers/models/config-edit.ts";

const CHANGE = { model: "box/new", provider: "box", settings: { base_url: "http://new/$&" } };

test.each([
  ["an empty file", "", 'model = "box/new"\n\n[providers.box]\nbase_url = "http://new/$&"\n'],
  [
    "comments, and a `model` in another table",
    '# mine\nmodel = \'old\' # why\n\n[providers."box"] # here\napi = "ollama"\n\n# next\n[plugins.x]\nmodel = "keep"\n',
    '# mine\nmodel = "box/new" # why\n\n[providers."box"] # here\napi = "ollama"\nbase_url = "http://new/$&"\n\n# next\n[plugins.x]\nmodel = "keep"\n',
  ],
  [
    "CRLF and no last line end",
    '[providers.box]\r\nbase_url = "http://old"',
    'model = "box/new"\r\n[providers.box]\r\nbase_url = "http://new/$&"\r\n',
  ],
])("only the chosen settings change, with %s", (_, before, after) => {
  expect(editConfig(before, CHANGE)).toBe(after);
});

test.each(['providers = { box = { api = "ollama" } }', 'note = """\nmodel = "inside"\n"""'])(
  "a layout that lines cannot change is left alone: %j",
  (text) => {
    expect(editConfig(text, CHANGE)).toBeUndefined();
  },
);
