// A provider that wraps any Vercel AI SDK model. Swap the package below for the one you need.
//
//   model = "mine/some-model"
//
//   [providers.mine]
//   api = "ai-sdk"
//   base_url = "http://127.0.0.1:8080/v1"
import { definePlugin } from "skein/plugin";

export default definePlugin({
  name: "ai-sdk",
  needs: ["endpoints"],
  setup(host) {
    host.register("provider", {
      name: "ai-sdk",
      async load() {
        const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
        const { wrap } = await import("./adapter.ts");
        return wrap(({ provider, name }) => {
          const { base_url: baseURL = "", api_key: apiKey } = host.use("endpoints").of(provider);
          return createOpenAICompatible({ name: provider, baseURL, apiKey, includeUsage: true })(
            name,
          );
        });
      },
    });
  },
});
