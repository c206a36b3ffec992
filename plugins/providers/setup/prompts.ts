// What the setup's questions share.

/** So that stdout holds only the result. */
export const ON_STDERR = { output: process.stderr };

export class Cancelled extends Error {}

/** Escape or Ctrl+C at any question ends the setup. */
export async function answer<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const given = await question;
  if (typeof given === "symbol") throw new Cancelled();
  return given as Exclude<T, symbol>;
}
