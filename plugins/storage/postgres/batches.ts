const BATCH_BYTES = 1024 * 1024;

export type Text = string | Uint8Array;

/** Lines in groups of about a megabyte. There is always a last one, which may be empty. */
export async function* batches(
  lines: Iterable<Text> | AsyncIterable<Text>,
): AsyncGenerator<{ batch: Text[]; last: boolean }> {
  let batch: Text[] = [];
  let bytes = 0;
  for await (const line of lines) {
    if (bytes >= BATCH_BYTES) {
      yield { batch, last: false };
      [batch, bytes] = [[], 0];
    }
    batch.push(line);
    bytes += line.length + 1;
  }
  yield { batch, last: true };
}
