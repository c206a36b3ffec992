import type { Entry, Host, Session, State } from "../../core/index.ts";

/** Keeps `KEY.md` in step with a state key. With an empty text there is no file. */
export function keepView(host: Host, key: string, render: (state: State) => string): void {
  const write = ({ id, state }: Session): Promise<void> => {
    const text = render(state);
    return host.use("store").view(id, `${key}.md`, text === "" ? undefined : `${text}\n`);
  };
  host.on("entry", ({ session, entry, local }) =>
    local && sets(entry, key) ? write(session) : undefined,
  );
  // Brings back a view that was deleted or changed by hand, and gives a fork or an import its own.
  host.on("turn.start", ({ session }) =>
    key in session.state.values ? write(session) : undefined,
  );
}

function sets(entry: Entry, key: string): boolean {
  if (entry.type === "edit") return key in (entry.state ?? {});
  return entry.type === "state" && entry.key === key;
}
