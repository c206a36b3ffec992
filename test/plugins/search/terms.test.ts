import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { termsOf } from "../../../plugins/search/text/terms.ts";

test("parts of names and marked words follow a passage's own terms", () => {
  expect(termsOf("Run parseHTTPConfigs --dry-run, as we wrote.")).toBe(
    " run parsehttpconfig dry run as we write | pars http config | --dry-run ",
  );
});

test("a text has the same terms whether or not all of it is ASCII, the second time too", () => {
  const part = fc.oneof(
    fc.constantFrom(
      "running",
      "Happy",
      "men",
      "ran",
      "mice",
      "getUserIDs",
      "A".repeat(70),
      "c++",
      " ",
    ),
    fc.string({ unit: "binary-ascii", maxLength: 8 }),
  );
  const property = fc.property(fc.array(part), (parts) => {
    const text = parts.join("");
    expect([termsOf(text), termsOf(text)]).toEqual([termsOf(`${text} —`), termsOf(`${text} —`)]);
  });
  return fc.assert(property, { seed: 3, numRuns: 500 });
});
