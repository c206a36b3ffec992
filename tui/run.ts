// The TUI's life: however it ends, the turn is recorded and the terminal is given back.
import { format } from "node:util";
import { type Host, SkeinError, within } from "../core/index.ts";
import { EXIT } from "../plugins/render/wire.ts";
import { App } from "./app/app.ts";

/** How long what is running has to record its end. The record is sound even if it does not. */
const WIND_DOWN_MS = 4_000;
const CONSOLE = ["log", "info", "warn", "error", "debug"] as const;

export async function run(host: Host, text: string | undefined, mouse: boolean): Promise<number> {
  if (process.env.TERM === "dumb") {
    throw new SkeinError("usage", 'This terminal cannot show a screen. Run "skein --headless".');
  }
  const terminal = host.use("terminal");
  const end = Promise.withResolvers<number>();
  const app = new App(host, { mouse, quit: end.resolve });
  const { tty } = app;
  const interrupted = (): void => end.resolve(EXIT.interrupted);
  // A key that signals, pressed in $EDITOR, is meant for that program.
  const signalled = (): void => void (tty.lent || interrupted());
  terminal.ending().addEventListener("abort", interrupted);
  const stops = [
    terminal.divertNotices((notice) => app.notify(notice)),
    divertConsole(host),
    listen("SIGINT", signalled),
    listen("SIGQUIT", signalled),
    listen("uncaughtException", end.reject),
    listen("unhandledRejection", end.reject),
  ];
  try {
    app.open(text).catch(end.reject);
    return await end.promise;
  } finally {
    await Promise.allSettled([within(app.close(), WIND_DOWN_MS)]);
    for (const stop of stops) stop();
    for (const line of app.farewell()) terminal.err(line);
  }
}

function listen(event: string, handler: (cause: unknown) => void): () => void {
  process.on(event, handler);
  return () => process.off(event, handler);
}

/** What a plugin prints would land on top of the screen, so it becomes a notice. */
function divertConsole(host: Host): () => void {
  const before = Object.fromEntries(CONSOLE.map((name) => [name, console[name]]));
  for (const name of CONSOLE) {
    console[name] = (...parts) =>
      void host.emit("notice", { level: "info", text: format(...parts) });
  }
  return () => Object.assign(console, before);
}
