// Questions outside the TUI. They are drawn on stderr, so stdout stays the answer alone.
import * as clack from "@clack/prompts";
import type { Decision, User } from "../../core/index.ts";
import { subjectOf } from "../render/calls.ts";
import { inert, oneLine, spelledOut } from "../render/text.ts";

const output = process.stderr;
/** Longer lists can be filtered by typing. */
const SHORT_LIST = 8;

let queue: Promise<unknown> = Promise.resolve();

/** One question at a time. A cancelled one gives `undefined`. */
function ask<T>(question: () => Promise<T | symbol>): Promise<T | undefined> {
  const answer = queue.then(question);
  queue = Promise.allSettled([answer]);
  return answer.then((value) => (typeof value === "symbol" ? undefined : value));
}

export const terminalUser: User = {
  async approve({ call, reason, scope, preview }, signal): Promise<Decision> {
    const answer = await ask(() => {
      clack.log.message(spelledOut(`${call.name}\n${preview ?? subjectOf(call)}`), { output });
      const options = [
        { value: "no", label: "No" },
        { value: "once", label: "Yes, once" },
        { value: "session", label: "Yes, for this session", hint: oneLine(scope, 60) },
      ];
      // "No" comes first, so that an Enter typed ahead allows nothing.
      return clack.select({ message: `${inert(reason)} Allow it?`, options, output, signal });
    });
    return answer === "once" || answer === "session" ? { allow: answer } : { allow: false };
  },

  async confirm(question, signal) {
    const message = inert(question);
    return (
      (await ask(() => clack.confirm({ message, initialValue: false, output, signal }))) === true
    );
  },

  select(question, choices, signal) {
    const options = choices.map(({ value, label, hint }) => ({
      value,
      label: oneLine(label, 100),
      hint: hint && oneLine(hint, 100),
    }));
    const settings = { message: inert(question), options, maxItems: 12, output, signal };
    return ask<string>(() =>
      options.length > SHORT_LIST ? clack.autocomplete(settings) : clack.select(settings),
    );
  },

  input: (question, signal) =>
    ask<string>(() => clack.text({ message: inert(question), output, signal })),
};
