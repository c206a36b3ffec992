import type { JSONRPCMessage, ReadBuffer } from "@modelcontextprotocol/client";

/** The protocol's messages on a stream of lines. Throws when one outgrows the buffer. */
export async function* messagesOf(
  stream: ReadableStream<Uint8Array>,
  buffer: Pick<ReadBuffer, "append" | "readMessage">,
): AsyncGenerator<JSONRPCMessage> {
  const next = (): JSONRPCMessage | null | undefined => {
    try {
      return buffer.readMessage();
    } catch {
      // Many programs log to stdout too. Such a line costs only itself.
      return undefined;
    }
  };
  for await (const bytes of stream) {
    buffer.append(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    for (let message = next(); message !== null; message = next()) if (message) yield message;
  }
}
