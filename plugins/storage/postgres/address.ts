import { SkeinError } from "../../../core/index.ts";

export interface Address {
  url: string;
  /** Absent when the URL leaves it to the server's default. */
  database?: string;
  /** Safe to show: no user, password or parameters. */
  shown: string;
  /** What must never be recorded or shown. */
  secrets: string[];
}

/** Masking these alone would mangle ordinary text and code, so they are masked only in a URL. */
const STAND_INS = ["postgres", "postgresql", "password"];

/** An error never repeats the text, which may hold a password anywhere. */
export function parseAddress(text: string, origin: string): Address {
  const url = URL.parse(text.trim());
  // An unescaped "/", "?" or "#" in a password pushes the rest of it into the parts that are shown.
  const sound =
    url && /^postgres(ql)?:$/.test(url.protocol) && !`${url.pathname}${url.hash}`.includes("@");
  const parts =
    sound && !url.search.includes("@") && decode([url.username, url.password, url.pathname]);
  if (!parts) {
    const form = "Write postgres://USER:PASSWORD@HOST:PORT/DATABASE";
    const escapes = "with / ? # % in the password as %2F %3F %23 %25";
    throw new SkeinError("usage", `${origin} is not a PostgreSQL URL. ${form}, ${escapes}.`);
  }
  const [user = "", password = "", path = ""] = parts;
  // Each both as it is meant and as the URL spells it.
  const passwords = [
    password,
    url.password,
    ...["password", "sslpassword"].flatMap((name) => url.searchParams.getAll(name)),
    ...(url.search.match(/(?<=[?&](?:ssl)?password=)[^&]+/g) ?? []),
    process.env.PGPASSWORD ?? "",
  ];
  const inUrl = /^[^/]*\/\/(.*:.*@)/.exec(text.trim())?.[1] ?? "";
  // As psql does. Bun would not offer to encrypt at all.
  if (!/[?&](?:ssl|tls)/i.test(url.search) && !process.env.PGSSLMODE) {
    url.search += `${url.search && "&"}sslmode=prefer`;
  }
  return {
    url: url.href,
    database: path.slice(1) || undefined,
    shown: `postgres://${url.host}${url.pathname}`,
    secrets: [inUrl, ...passwords.filter((each) => ![user, ...STAND_INS].includes(each))],
  };
}

function decode(parts: readonly string[]): string[] | undefined {
  try {
    return parts.map(decodeURIComponent);
  } catch {
    return undefined;
  }
}
