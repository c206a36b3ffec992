// `/reload`.
import { type Host, SkeinError } from "../../core/index.ts";
import type { CommandCall, Outcome } from "../contracts/index.ts";
import { count } from "../render/text.ts";
import type { Roster } from "./roster.ts";

let running = false;

export async function reload(host: Host, roster: Roster, call: CommandCall): Promise<Outcome> {
  const { session, workspace, user } = call;
  if (session?.turn || running) {
    const what = running ? "another reload" : "the turn";
    throw new SkeinError("busy", `Plugins cannot reload now. Wait for ${what} to end.`);
  }
  const before = roster.candidates.filter(({ status, path }) => path && status === "loaded");
  running = true;
  // Other sessions of this process go on, and no call may slip through while a guard is away.
  const lift = host.guard("tool.call", () => ({ deny: "Plugins are reloading. Try again." }));
  try {
    await host.use("config").reload({ workspace, user });
    await roster.reload(session);
  } finally {
    lift();
    running = false;
  }
  await host.emit("plugins.loaded", { session });

  const outside = roster.candidates.filter(({ path }) => path);
  const loaded = outside.filter(({ status }) => status === "loaded");
  const kept = loaded.filter((each) => before.includes(each));
  const reloaded = loaded.filter((each) => !kept.includes(each)).map(({ name }) => name);
  const failed = outside.filter(({ error }) => error !== undefined).map(({ name }) => name);
  const lines = [
    `Reloaded ${count(reloaded.length, "plugin")}${reloaded.length > 0 ? ": " : ""}${reloaded.join(", ")}.`,
    ...kept.map(({ name, error }) =>
      error === undefined
        ? `"${name}" holds a store or a surface, so it reloads only when skein starts again.`
        : `"${name}" goes on as it was.`,
    ),
  ];
  return { text: lines.join("\n"), data: { reloaded, failed }, failed: failed.length > 0 };
}
