// From what a server returns to what the model is shown.
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import type { ImageBlock, ToolOutput } from "../../../core/index.ts";

/** What every provider takes. An image that one refuses would fail each later request too. */
const IMAGE_TYPES = Object.entries({
  png: "iVBORw0KGgo",
  jpeg: "/9j/",
  gif: "R0lGOD",
  webp: "UklGR",
});
const MAX_IMAGE_CHARACTERS = 5_000_000;

export function toOutput({ content, structuredContent, isError }: CallToolResult): ToolOutput {
  const parts = content.map(partOf);
  const texts = parts.filter((part) => typeof part === "string");
  // Servers should repeat their structured result as text, but not all do.
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text")) {
    texts.push(JSON.stringify(structuredContent));
  }
  const images = parts.filter((part) => typeof part !== "string");
  return { text: texts.join("\n"), images, is_error: isError };
}

function partOf(block: ContentBlock): string | ImageBlock {
  switch (block.type) {
    case "text":
      return block.text;
    case "image":
    case "audio":
      return imageOf(block.data) ?? `[${block.mimeType} left out: it cannot be shown]`;
    case "resource_link":
      return `[${block.name}](${block.uri})${block.description ? `: ${block.description}` : ""}`;
    case "resource": {
      const { resource } = block;
      if ("text" in resource) return `${resource.uri}:\n${resource.text}`;
      return imageOf(resource.blob) ?? `[${resource.uri} left out: it is binary]`;
    }
  }
}

/** By its first bytes, since providers refuse an image whose stated type is wrong. */
function imageOf(data: string): ImageBlock | undefined {
  const [format] = IMAGE_TYPES.find(([, start]) => data.startsWith(start)) ?? [];
  // A WAV file starts as a WebP image does.
  const sound = format === "webp" && !atob(data.slice(0, 16)).endsWith("WEBP");
  if (!format || sound || data.length > MAX_IMAGE_CHARACTERS) return undefined;
  return { type: "image", media_type: `image/${format}`, data };
}
