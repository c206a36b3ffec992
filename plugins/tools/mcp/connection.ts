// A live connection, through the official SDK. It is slow to load, so nothing imports this early.
import {
  Client,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { type JsonObject, messageOf, type ToolOutput, within } from "../../../core/index.ts";
import { portion } from "../../render/text.ts";
import { ChildTransport } from "./child.ts";
import { toOutput } from "./content.ts";
import type { Listing } from "./listing.ts";
import { expand, type ServerSettings } from "./settings.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const FAREWELL_MS = 300;
/** For a tool's description and a server's instructions, which go with every request, and errors. */
const MAX_PROSE = 4_000;

export interface Target {
  settings: ServerSettings;
  /** skein's. */
  version: string;
  cwd: string;
  /** The file that takes a child's stderr. */
  log: string;
}

export interface Observer {
  /** Once on connecting, and again whenever the server changes its tools. */
  onListing(listing: Listing): void;
  onLost(): void;
}

export interface Connection {
  call(tool: string, args: JsonObject, signal: AbortSignal): Promise<ToolOutput>;
  close(): Promise<void>;
}

/** `probe` first asks for the newer protocol, which would upset some older servers on stdio. */
export async function connect(
  target: Target,
  observer: Observer,
  closing: AbortSignal,
  probe: boolean = target.settings.url !== undefined,
): Promise<Connection> {
  closing.throwIfAborted();
  const { settings, version } = target;
  const timeout = (settings.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
  const transport = settings.url
    ? httpTransport(settings.url, settings)
    : new ChildTransport(target);
  const list = async (): Promise<void> => {
    const { tools } = await client.listTools(undefined, {
      timeout,
      signal: closing,
      cacheMode: "refresh",
    });
    observer.onListing({
      tools: tools.map(({ name, title, description, inputSchema: { $schema: _, ...schema } }) => ({
        name,
        description: portion(description || title || name, MAX_PROSE),
        parameters: { properties: {}, ...schema } as JsonObject,
      })),
      instructions: portion(client.getInstructions()?.trim() ?? "", MAX_PROSE),
    });
  };
  // If listing again fails, the last list stands, and the next call reports what is wrong.
  const onChanged = (): void => void Promise.allSettled([list()]);
  const client: Client = new Client(
    { name: "skein", version },
    {
      logger: {},
      versionNegotiation: { mode: probe ? "auto" : "legacy" },
      listChanged: { tools: { autoRefresh: false, onChanged } },
    },
  );
  const close = async (): Promise<void> => {
    if (transport instanceof StreamableHTTPClientTransport) {
      await Promise.allSettled([within(transport.terminateSession(), FAREWELL_MS)]);
    }
    await transport.close();
  };
  const explain = (cause: unknown): Error => {
    const what = isLate(cause)
      ? `no answer within ${timeout / 1000} s`
      : portion(messageOf(cause), MAX_PROSE);
    return new Error((transport instanceof ChildTransport && transport.ending) || what, { cause });
  };

  try {
    await within(client.connect(transport, { timeout, signal: closing }), Infinity, closing);
    await list();
  } catch (error) {
    const failure = explain(error);
    await close();
    const newer =
      error instanceof ProtocolError && error.code === ProtocolErrorCode.UnsupportedProtocolVersion;
    if (newer && !probe) return connect(target, observer, closing, true);
    throw failure;
  }
  client.onclose = observer.onLost;

  return {
    close,
    async call(name, args, signal) {
      // Progress is asked for only because it keeps a long call from timing out.
      const patience = { timeout, resetTimeoutOnProgress: true, onprogress: () => undefined };
      try {
        return toOutput(await client.callTool({ name, arguments: args }, { signal, ...patience }));
      } catch (error) {
        // A restarted HTTP server has forgotten this session. The call is never sent twice.
        const sound = error instanceof ProtocolError || isLate(error) || signal.aborted;
        if (settings.url && !sound) await close();
        throw explain(error);
      }
    },
  };
}

function isLate(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

function httpTransport(url: string, { headers }: ServerSettings): StreamableHTTPClientTransport {
  const requestInit = { headers: expand(headers) };
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit,
    redirectPolicy: "same-origin",
  });
}
