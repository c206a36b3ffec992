// Puts a history into the one shape that every provider accepts. The record stays as written.
// Each step depends only on what came before it, so a longer history keeps the same prefix.
import {
  type AssistantMessage,
  errorResult,
  type ImageBlock,
  type InputBlock,
  type Message,
  type Model,
  type ModelRequest,
  type ReplyBlock,
  sha256,
  type ToolCall,
  type ToolResultMessage,
} from "../../../core/index.ts";

export interface UserSide {
  role: "user";
  /** One for each call of the reply before, in the order of the calls. None is empty. */
  results: ToolResultMessage[];
  content: InputBlock[];
}

export interface AssistantSide {
  role: "assistant";
  /** `opaque` data, and reasoning, are present only if this very model made them. */
  content: ReplyBlock[];
}

const VALID_ID = /^[\w-]{1,40}$/;
const NO_RESULT = "This call has no result.";
const CONTINUE: InputBlock = { type: "text", text: "(Continue.)" };

/** Sides alternate, start and end with the user's, and hold nothing blank. */
export function conversation(request: ModelRequest): (UserSide | AssistantSide)[] {
  const sides: (UserSide | AssistantSide)[] = [];
  const ids = new Set<string>();
  let user: UserSide = { role: "user", results: [], content: [] };
  /** The places in `user.results` that wait for a result, by the id that the record has. */
  let waiting: { recorded: string; result: ToolResultMessage }[] = [];

  // Gateways refuse calls in a request that offers no tools.
  const messages = request.tools.length > 0 ? request.messages : request.messages.map(asProse);
  for (const message of messages) {
    if (message.role === "assistant") {
      const blocks = replayable(message, request.model);
      if (blocks.every(({ type }) => type === "reasoning")) continue;
      const previous = sides.at(-1);
      const merges = previous?.role === "assistant" && isEmpty(user);
      const side: AssistantSide = merges ? previous : { role: "assistant", content: [] };
      if (!merges) sides.push(filled(user), side);
      user = { role: "user", results: [], content: [] };
      waiting = [];
      for (const block of blocks) {
        const sent = block.type === "tool_call" ? acceptableCall(block, ids) : block;
        side.content.push(sent);
        if (block.type !== "tool_call" || sent.type !== "tool_call") continue;
        const result = errorResult(sent, NO_RESULT);
        user.results.push(result);
        waiting.push({ recorded: block.id, result });
      }
      continue;
    }
    const callId = message.role === "tool_result" ? message.call_id : undefined;
    const at = waiting.findIndex(({ recorded }) => recorded === callId);
    const place = at < 0 ? undefined : waiting.splice(at, 1)[0]?.result;
    if (place && message.role === "tool_result") {
      const content = message.content.filter(isNotBlank);
      place.content = content.length > 0 ? content : [{ type: "text", text: "(No output.)" }];
      place.is_error = message.is_error;
    } else {
      const { content } = message.role === "user" ? message : resultAsProse(message);
      user.content.push(...content.filter(isNotBlank));
    }
  }
  return [...sides, filled(user)];
}

function isEmpty(side: UserSide): boolean {
  return side.results.length === 0 && side.content.length === 0;
}

function filled(side: UserSide): UserSide {
  return isEmpty(side) ? { ...side, content: [CONTINUE] } : side;
}

function isNotBlank(block: InputBlock | ReplyBlock): boolean {
  return block.type !== "text" || block.text.trim() !== "";
}

function replayable({ content, origin }: AssistantMessage, model: Model): ReplyBlock[] {
  const own =
    origin?.api === model.api && origin.provider === model.provider && origin.model === model.name;
  const blocks = own ? content : content.map(({ opaque: _, ...block }): ReplyBlock => block);
  return blocks.filter((block) =>
    block.type === "reasoning" ? block.opaque !== undefined : isNotBlank(block),
  );
}

/** With an id and a name from the narrowest alphabet that any provider has. */
function acceptableCall(call: ToolCall, taken: Set<string>): ToolCall {
  let { id } = call;
  // `taken.size` is the call's place, so that one id repeated n times costs n hashes, not n².
  while (!VALID_ID.test(id) || taken.has(id)) {
    id = `call_${sha256(`${taken.size} ${id}`).slice(0, 24)}`;
  }
  taken.add(id);
  const name = call.name.replace(/[^\w-]/g, "_").replace(/^(?![a-zA-Z_])/, "_");
  return { ...call, id, name: name.slice(0, 64) };
}

function asProse(message: Message): Message {
  if (message.role === "user") return message;
  if (message.role === "tool_result") return { role: "user", ...resultAsProse(message) };
  const content = message.content.map((block): ReplyBlock => {
    if (block.type !== "tool_call") return block;
    return { type: "text", text: `[Called ${block.name} with ${JSON.stringify(block.arguments)}]` };
  });
  // With no origin, for signatures hold only beside the tools that they were made with.
  return { role: "assistant", content };
}

function resultAsProse(result: ToolResultMessage): { content: InputBlock[] } {
  const text = `[${result.is_error ? "Error from" : "Result of"} ${result.name}:]`;
  return { content: [{ type: "text", text }, ...result.content] };
}

/** The text blocks as one text, for APIs that take a string. */
export function joinText(blocks: readonly (InputBlock | ReplyBlock)[]): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
}

export function imagesOf(blocks: readonly InputBlock[]): ImageBlock[] {
  return blocks.filter((block) => block.type === "image");
}

/** A result as text alone, for APIs that take its images in the user's message after it. */
export function resultText(result: ToolResultMessage): string {
  return joinText(result.content) || "(An image, which follows.)";
}

/** What the user's message holds in such an API: the results' images, then its own content. */
export function withResultImages({ results, content }: UserSide): InputBlock[] {
  const moved = results.flatMap(({ name, content }): InputBlock[] => {
    const images = imagesOf(content);
    return images.length > 0 ? [{ type: "text", text: `[From the ${name} call:]` }, ...images] : [];
  });
  return [...moved, ...content];
}

export function dataUrl({ media_type, data }: ImageBlock): string {
  return `data:${media_type};base64,${data}`;
}
