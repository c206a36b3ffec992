// Where in the page the user is. It lives in the address, so Back and bookmarks work.

export type Place = { view: "list" | "new" } | { view: "session"; id: string; seq?: number };

export function currentPlace(): Place {
  const [, id, seq] = /^#\/s\/([\w.-]+)(?:\/(\d+))?$/.exec(location.hash) ?? [];
  if (id) return { view: "session", id, seq: seq ? Number(seq) : undefined };
  return { view: location.hash === "#/new" ? "new" : "list" };
}

export function addressOf(id: string, seq?: number): string {
  return `#/s/${id}${seq === undefined ? "" : `/${seq}`}`;
}
