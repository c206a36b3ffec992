// Reads an error in any provider's shape, and tells its cause: by code first, then by wording.
import { parseObject } from "./reply.ts";

const MAX_MESSAGE_LENGTH = 300;

export interface Complaint {
  /** Absent for an error inside a stream that names none. */
  status?: number;
  /** Every code and type that it gives, joined by spaces. */
  codes: string;
  /** One short line, for the user. */
  message: string;
  /** The whole body, since gateways nest the real cause in it. */
  raw: string;
}

export type Cause =
  | "overflow"
  | "reasoning"
  | "attachment"
  | "key"
  | "quota"
  | "model"
  | "address"
  | "rate"
  | "outage"
  | "request";

export function readComplaint(raw: string, httpStatus?: number): Complaint {
  // Gemini may wrap its error in an array.
  const body = parseObject(raw.trim().replace(/^\[(.*)\]$/s, "$1"));
  const inner = body?.error ?? body ?? raw.replace(/<[^<>]*>/g, " ");
  const fields: Record<string, unknown> =
    typeof inner === "object" ? { ...inner } : { message: inner };
  const { code, type, status, message = fields.detail ?? raw } = fields;
  const text = typeof message === "string" ? message : JSON.stringify(message);
  const line = text.replace(/\s+/g, " ").trim().replace(/\.$/, "");
  const cut = line.length > MAX_MESSAGE_LENGTH ? `${line.slice(0, MAX_MESSAGE_LENGTH)}…` : line;
  return {
    status:
      httpStatus ?? (typeof code === "number" && code >= 400 && code < 600 ? code : undefined),
    codes: [code, type, status].filter((each) => typeof each === "string").join(" "),
    message: cut.toWellFormed(),
    raw,
  };
}

const OVERFLOW_CODE = /context_length_exceeded|exceed_context_size|request_too_large/;
const OVERFLOW = [
  /(prompt|input) (is )?too long/i,
  /maximum (context|prompt) length/i,
  /(exceeds?|(longer|greater) than) (the )?(available |model's )?context/i,
  /context (length|window|size) (has been )?exceed/i,
  /exceed(ed)? (the configured|model token) limit/i,
  /(input|prompt) (token count.{0,40}|length( \d+)?) exceeds/i,
];
const QUOTA =
  /insufficient_quota|billing_(error|hard_limit|not_active)|spend.limit|usage_limit|credit balance|insufficient (balance|credits)|PerDay/i;
const BAD_KEY =
  /invalid_api_key|authentication_error|permission_error|API_KEY_INVALID|API key not valid/i;
const NO_MODEL =
  /model_not_found|\bmodels?\b.{0,120}(not found|not exist)|not a valid model|(unknown|invalid) model|^model: /i;
const REASONING =
  /signature|encrypted.content|\bthinking\W+block|redacted_thinking|reasoning_(content|details)|\brs_\w|'reasoning' item/i;
const ATTACHMENT = /\bimages?\b|image_|_image|multimodal|\bvision\b|mmproj|inline_?data/i;

export function causeOf(
  { status, codes, message, raw }: Complaint,
  headers: Headers | undefined,
  withImages: boolean,
): Cause {
  const waitGiven = headers?.has("retry-after") ?? false;
  if (status === 401 || BAD_KEY.test(raw)) return "key";
  if (QUOTA.test(raw) || (status === 402 && !waitGiven)) return "quota";
  // Before the wording is read: a limit on tokens or images per minute is no overflow.
  if (status === 429 || status === 402 || /rate_limit/.test(codes)) return "rate";
  if (status === 413 && withImages) return "attachment";
  const overflows = OVERFLOW_CODE.test(codes) || OVERFLOW.some((wording) => wording.test(raw));
  if (overflows || status === 413) return "overflow";
  if (NO_MODEL.test(`${message} ${codes}`)) return "model";
  // llama.cpp answers bad input with 500, and OpenRouter an unwanted image with 404.
  const aboutInput = status === undefined || [400, 404, 415, 422, 500].includes(status);
  if (aboutInput && REASONING.test(raw)) return "reasoning";
  if (aboutInput && withImages && ATTACHMENT.test(raw)) return "attachment";

  const told = headers?.get("x-should-retry");
  if (told) return told === "true" ? "outage" : "request";
  if (status === undefined) return /invalid/i.test(codes) ? "request" : "outage";
  if (status === 403) return "key";
  if (status < 400 || status === 404 || status === 405) return "address";
  return status === 408 || status === 409 || status >= 500 ? "outage" : "request";
}

const WINDOWS = [
  /"n_ctx":\s*(\d+)/,
  /tokens (?:>|\\u003e) (\d+) maximum/,
  /context limit: \d+ \+ \d+ (?:>|\\u003e) (\d+)/,
  /(?:maximum (?:context|prompt) length is|configured limit of) (\d+)/,
  /(?:tokens allowed|context size|model's context length) \(?(\d+)/,
];

/** Only the wordings whose count is exact and leaves out the limit on the reply. */
const PROMPT_SIZES = [
  /"n_prompt_tokens":\s*(\d+)/,
  /prompt is too long: (\d+) tokens/,
  /input token count \((\d+)\)/,
  /messages resulted in (\d+) tokens/,
];

/** The window, and the size of the prompt, that an overflow names. */
export function sizesNamed({ raw }: Complaint): { window?: number; tokens?: number } {
  const first = (patterns: readonly RegExp[]): number | undefined =>
    Number(patterns.map((pattern) => pattern.exec(raw)?.[1]).find(Boolean)) || undefined;
  return { window: first(WINDOWS), tokens: first(PROMPT_SIZES) };
}

export function retryAfterMs({ raw }: Complaint, headers?: Headers): number | undefined {
  const after = headers?.get("retry-after") || undefined;
  const [, amount, unit] = /(?:try again in |"retryDelay":\s*")([\d.]+) ?(ms|s)/i.exec(raw) ?? [];
  const waits = [
    Number(headers?.get("retry-after-ms") || undefined),
    Number(after) * 1000,
    Date.parse(after ?? "") - Date.now(),
    Number(amount) * (unit === "ms" ? 1 : 1000),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
