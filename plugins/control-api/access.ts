// Who may call: the holder of the token, from no web page but ours.
import { timingSafeEqual } from "node:crypto";
import { ApiError } from "./errors.ts";

const IP_ADDRESS = /^(?:\d+(?:\.\d+){3}|\[[\da-f:.]+\])$/;

export function isLoopback(hostname: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/**
 * A page on another site can reach this port through a name that its owner points at this machine,
 * which shows in Host, or directly, which shows in Origin. Host may have any port, as through a tunnel.
 */
export function checkCaller(headers: Headers, listeningOn: string): void {
  const host = headers.get("host")?.toLowerCase() ?? "";
  const name = host.replace(/:\d+$/, "");
  const everywhere = listeningOn === "0.0.0.0" || listeningOn === "[::]";
  if (!isLoopback(name) && name !== listeningOn && !(everywhere && IP_ADDRESS.test(name))) {
    throw new ApiError("forbidden", "That Host is not this server's. Use the address it printed.");
  }
  const origin = headers.get("origin");
  if (origin !== null && origin.toLowerCase() !== `http://${host}`) {
    throw new ApiError("forbidden", "Pages from another origin may not call this server.");
  }
}

export class Credentials {
  readonly token: string;
  /** Goes in the link instead of the token. It works once, so a browser's history may keep it. */
  code: string = randomSecret();

  constructor(
    token: string | undefined,
    private readonly onNewCode: () => void,
  ) {
    this.token = token ?? randomSecret();
  }

  checkBearer(headers: Headers): void {
    const [, given] = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "") ?? [];
    if (given !== undefined && same(given, this.token)) return;
    const what = given === undefined ? "There is no token." : "The token is wrong.";
    const advice =
      'Send "Authorization: Bearer TOKEN", with SKEIN_TOKEN or the one shown at start.';
    throw new ApiError("unauthorized", `${what} ${advice}`);
  }

  /** Trades the link's code for the token. */
  redeem(code: string): string {
    if (!same(code, this.code)) {
      const advice = "Open the latest one that the server printed, or enter the token.";
      throw new ApiError("unauthorized", `That link was used already, or is an old one. ${advice}`);
    }
    this.code = randomSecret();
    this.onNewCode();
    return this.token;
  }
}

function randomSecret(): string {
  return crypto.getRandomValues(new Uint8Array(16)).toHex();
}

/** In constant time. Hashing first makes the lengths equal, so that they tell nothing either. */
function same(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => Bun.CryptoHasher.hash("sha256", text);
  return timingSafeEqual(digest(given), digest(secret));
}
