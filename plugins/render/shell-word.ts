/** Text as one word of a command line that the user may paste. */
export function shellWord(text: string): string {
  return /^[\w./=,:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
