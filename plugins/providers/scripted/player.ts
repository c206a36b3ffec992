// Plays a script. Its place is read from the conversation, so it survives a resume or a rewind.
import {
  type Adapter,
  callsOf,
  type ModelRequest,
  type Outgoing,
  type Reply,
  type ReplyBlock,
} from "../../../core/index.ts";
import { readScript, type ScriptedReply } from "./script.ts";

const AFTER_THE_END = { text: '(The script has ended. To talk to a model, run "skein setup".)' };
const ASIDE = { text: "(A script is playing, so no model was asked for this.)" };

export const player: Adapter = {
  version: 1,
  encode: (request) => JSON.stringify(request),
  stream,
};

async function stream({ body, model, purpose, onDelta }: Outgoing): Promise<Reply> {
  const place = placeIn(JSON.parse(body));
  const reply: ScriptedReply =
    purpose === "turn" ? (readScript(model.name)[place] ?? AFTER_THE_END) : ASIDE;
  const { reasoning, text, calls = [] } = reply;
  const content: ReplyBlock[] = [];
  for (const [kind, words] of [
    ["reasoning", reasoning],
    ["text", text],
  ] as const) {
    if (!words) continue;
    onDelta({ kind, text: words });
    content.push({ type: kind, text: words });
  }
  for (const [at, { name, arguments: given = {} }] of calls.entries()) {
    content.push({ type: "tool_call", id: `scripted_${place}_${at}`, name, arguments: given });
  }
  return { content, stop: calls.length > 0 ? "tool_calls" : "end" };
}

/** A call's id names its reply's place, which outlasts a summary of the replies before it. */
function placeIn({ messages, model }: ModelRequest): number {
  let place = 0;
  for (const message of messages) {
    if (message.role !== "assistant" || message.origin?.model !== model.name) continue;
    const named = /^scripted_(\d+)_/.exec(callsOf(message)[0]?.id ?? "")?.[1];
    place = Number(named ?? place) + 1;
  }
  return place;
}
