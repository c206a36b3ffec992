// The providers that need no table in the config. The first with a key gives the default model.

export interface Preset {
  label: string;
  api: string;
  base_url: string;
  /** Absent for a server on this machine. */
  api_key_env?: string;
  /** The variable by which the vendor's own SDK is pointed elsewhere, and what it leaves out. */
  redirect?: { variable: string; suffix?: string; api?: string };
  model?: string;
}

export const PRESETS: ReadonlyMap<string, Preset> = new Map(
  Object.entries({
    anthropic: {
      label: "Anthropic",
      api: "anthropic",
      base_url: "https://api.anthropic.com/v1",
      api_key_env: "ANTHROPIC_API_KEY",
      redirect: { variable: "ANTHROPIC_BASE_URL", suffix: "/v1" },
      model: "claude-sonnet-5-6",
    },
    openai: {
      label: "OpenAI",
      api: "openai-responses",
      base_url: "https://api.openai.com/v1",
      api_key_env: "OPENAI_API_KEY",
      // Every server that imitates OpenAI speaks Chat Completions, and only some speak Responses.
      redirect: { variable: "OPENAI_BASE_URL", api: "openai-chat" },
      model: "gpt-6.2-sol",
    },
    gemini: {
      label: "Google Gemini",
      api: "gemini",
      base_url: "https://generativelanguage.googleapis.com/v1beta",
      api_key_env: "GEMINI_API_KEY",
      model: "gemini-flash-latest",
    },
    openrouter: {
      label: "OpenRouter",
      api: "openai-chat",
      base_url: "https://openrouter.ai/api/v1",
      api_key_env: "OPENROUTER_API_KEY",
      model: "anthropic/claude-sonnet-5.5",
    },
    deepseek: {
      label: "DeepSeek",
      api: "openai-chat",
      base_url: "https://api.deepseek.com/v1",
      api_key_env: "DEEPSEEK_API_KEY",
      model: "deepseek-v4-pro",
    },
    ollama: { label: "Ollama", api: "ollama", base_url: "http://127.0.0.1:11434" },
    llamacpp: { label: "llama.cpp", api: "openai-chat", base_url: "http://127.0.0.1:8080/v1" },
  }),
);
