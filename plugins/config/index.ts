// Finds the profile and reads its settings.
import { definePlugin } from "../../core/index.ts";
import { findProfile } from "./profile.ts";
import { createConfig, readSettings } from "./settings.ts";

export default definePlugin({
  name: "config",
  needs: ["invocation"],
  setup(host) {
    const profile = findProfile(host.use("invocation").flags.profile);
    host.provide("config", createConfig(profile, [readSettings(profile.file)]));
  },
});
