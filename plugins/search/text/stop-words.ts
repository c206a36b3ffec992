/** English words that say nothing about a subject. They are indexed, and count inside phrases. */
const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being between both
  but by can could d did didn do does doesn doing don during each for from had has have having he
  her here hers herself him himself his how i if in into is isn it its itself just ll m many me
  more most much my myself no nor not of on once or other our ours out over own re s same she
  should so some such t than that the their theirs them then there these they this those through to
  too until up us ve very was wasn we were what when where which while who whom whose why will with
  would you your yours`.split(/\s+/),
);

export function isStopWord(spelling: string): boolean {
  return STOP_WORDS.has(spelling.toLowerCase());
}
