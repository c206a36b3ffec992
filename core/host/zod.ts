// Conversions between zod and JSON Schema. A file of its own, so that they load on first use.
import { fromJSONSchema, toJSONSchema, unknown, type ZodType } from "zod";
import type { JsonObject } from "../record/messages.ts";
import type { StandardSchema } from "./schema.ts";

const compiled = new WeakMap<JsonObject, ZodType>();

export function compile(schema: JsonObject): StandardSchema {
  if (!compiled.has(schema)) compiled.set(schema, convert(schema));
  return compiled.get(schema) as ZodType;
}

function convert(schema: JsonObject): ZodType {
  try {
    return fromJSONSchema(schema as Parameters<typeof fromJSONSchema>[0]);
  } catch {
    // Keywords such as `if` have no zod form. Their tool is left to check its own input.
    return unknown();
  }
}

export function describe(schema: StandardSchema): object {
  if (!("_zod" in schema)) throw new Error("its schema has no JSON Schema form. Use zod 4.");
  return toJSONSchema(schema as ZodType, { io: "input" });
}
