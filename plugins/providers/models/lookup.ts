// Asking an endpoint which models it serves, and how large their windows are.
import * as z from "zod/mini";
import { SkeinError } from "../../../core/index.ts";
import { DIALECTS } from "../wire/dialects.ts";
import { exchange } from "../wire/http.ts";
import { parseObject } from "../wire/reply.ts";
import type { Listing } from "./roster.ts";

const TIMEOUT_SECONDS = 10;

export interface Served {
  name: string;
  window?: number;
}

const size = z.catch(z.optional(z.int().check(z.positive())), undefined);

const openaiList = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      // Anthropic, OpenRouter, vLLM, Groq and llama.cpp each have a name of their own for it.
      max_input_tokens: size,
      context_length: size,
      max_model_len: size,
      context_window: size,
      meta: z.nullish(z.object({ n_ctx: size })),
    }),
  ),
});

const geminiList = z.object({
  models: z.array(
    z.object({
      name: z.string(),
      inputTokenLimit: size,
      supportedGenerationMethods: z.optional(z.array(z.string())),
    }),
  ),
});

const ollamaList = z.object({ models: z.array(z.object({ name: z.string() })) });
const ollamaModel = z.object({ model_info: z.record(z.string(), z.unknown()) });

export async function listModels(listing: Listing, signal?: AbortSignal): Promise<Served[]> {
  if (listing.api === "ollama") return (await ask(listing, "/api/tags", ollamaList, signal)).models;
  if (listing.api === "gemini") {
    const { models } = await ask(listing, "/models?pageSize=1000", geminiList, signal);
    return models
      .filter((model) => model.supportedGenerationMethods?.includes("generateContent") ?? true)
      .map((model) => ({
        name: model.name.replace(/^models\//, ""),
        window: model.inputTokenLimit,
      }));
  }
  const path = listing.api === "anthropic" ? "/models?limit=1000" : "/models";
  const { data } = await ask(listing, path, openaiList, signal);
  return data.map(({ id, meta, ...sizes }) => ({
    name: id,
    window: meta?.n_ctx ?? Object.values(sizes).find(Boolean),
  }));
}

/** For Ollama this is the size that the model was trained for, which caps the one asked of it. */
export async function lookUpWindow(
  listing: Listing,
  name: string,
  signal?: AbortSignal,
): Promise<number | undefined> {
  if (listing.api !== "ollama") return windowAmong(await listModels(listing, signal), name);
  const { model_info: info } = await ask(listing, "/api/show", ollamaModel, signal, {
    model: name,
  });
  return size.parse(info[`${info["general.architecture"]}.context_length`]);
}

/** An alias is listed under its dated name, and Ollama adds the tag that was left out. */
export function isNamed(model: Served, name: string): boolean {
  return model.name === name || model.name.replace(/-\d{8}$|:latest$/, "") === name;
}

/** A server with one model answers to any name. */
function windowAmong(models: readonly Served[], name: string): number | undefined {
  const only = models.length === 1 ? models[0] : undefined;
  return (only ?? models.find((model) => isNamed(model, name)))?.window;
}

async function ask<T>(
  { api, endpoint: given }: Listing,
  path: string,
  schema: z.ZodMiniType<T>,
  signal: AbortSignal | undefined,
  body?: object,
): Promise<T> {
  const { provider, base_url, api_key, timeout_seconds } = given;
  const advice = `Name the model yourself, as ${provider}/MODEL.`;
  const dialect = await DIALECTS[api]?.();
  if (!dialect) throw new SkeinError("failed", `The "${api}" API has no list of models. ${advice}`);
  const endpoint = { ...given, timeout_seconds: Math.min(timeout_seconds, TIMEOUT_SECONDS) };
  const call = {
    endpoint,
    path,
    headers: dialect.headers(api_key),
    body: JSON.stringify(body),
    signal,
  };
  const text = Buffer.concat(await Array.fromAsync(exchange(call))).toString();
  const answer = schema.safeParse(parseObject(text));
  if (answer.success) return answer.data;
  throw new SkeinError("failed", `${base_url} did not answer with a list of models. ${advice}`);
}
