import prose from "./prose.css" with { type: "text" };
import theme from "./theme.css" with { type: "text" };
import tool from "./tool.css" with { type: "text" };
import transcript from "./transcript.css" with { type: "text" };

/** Styles what `partHtml` gives. */
export const TRANSCRIPT_STYLE: string = [theme, prose, transcript, tool].join("\n");
