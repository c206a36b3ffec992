// Running Codex beside skein. It contacts its vendor by default, so it only ever runs in a network
// namespace that has nothing but loopback, with a scratch home and a made-up key.
import { mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { option } from "./measure.ts";

/**
 * The path given by `--codex`, if any. Call it first: with a path, the benchmark starts again in
 * a namespace of its own, and this process ends with that one.
 */
export function isolatedCodex() {
  const path = option("codex");
  if (!path) return undefined;
  if (process.env.SKEIN_BENCH_ISOLATED) {
    const others = Object.keys(networkInterfaces()).filter((name) => name !== "lo");
    if (others.length > 0) throw new Error(`Not isolated: ${others.join(", ")} is up.`);
    return path;
  }
  const unshare = ["unshare", "--net", ...(process.getuid?.() === 0 ? [] : ["--map-root-user"])];
  const again = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...process.argv];
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, SKEIN_BENCH_ISOLATED: "1" };
  const { exitCode } = Bun.spawnSync([...unshare, ...again], {
    env,
    stdio: ["ignore", "inherit", "inherit"],
  });
  process.exit(exitCode ?? 1);
}

/** Makes a home that points Codex at a fake Responses server, and gives its whole environment. */
export function codexEnv(home: string, url: string, moreConfig = "") {
  mkdirSync(join(home, ".codex"), { recursive: true });
  const config = {
    model: "mock-model",
    model_provider: "mock",
    approval_policy: "never",
    sandbox_mode: "danger-full-access",
    check_for_update_on_startup: false,
    "analytics.enabled": false,
    "feedback.enabled": false,
    "otel.exporter": "none",
    "otel.metrics_exporter": "none",
    "features.plugins": false,
    "features.apps": false,
    "features.daemon_auto_start": false,
    "features.daemon_updates": false,
    "model_providers.mock.name": "mock",
    "model_providers.mock.base_url": url,
    "model_providers.mock.env_key": "MOCK_API_KEY",
    "model_providers.mock.wire_api": "responses",
  };
  const lines = Object.entries(config).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  writeFileSync(join(home, ".codex", "config.toml"), `${lines.join("\n")}\n${moreConfig}`);
  return { HOME: home, PATH: "/usr/bin:/bin", MOCK_API_KEY: "made-up" };
}
