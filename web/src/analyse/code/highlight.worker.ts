// Splits C into coloured tokens, off the page's thread: a long file takes seconds.

import { createCssVariablesTheme, createHighlighterCoreSync, type GrammarState } from "@shikijs/core";
import { createJavaScriptRegexEngine } from "@shikijs/engine-javascript";
import c from "@shikijs/langs/c";
import type { Highlighted } from "./useHighlight";

const LINES_PER_MESSAGE = 200;

const theme = createCssVariablesTheme({ variablePrefix: "--code-" });
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [c],
  engine: createJavaScriptRegexEngine(),
});

addEventListener("message", ({ data: lines }: MessageEvent<string[]>) => {
  let grammarState: GrammarState | undefined;
  for (let first = 0; first < lines.length; first += LINES_PER_MESSAGE) {
    const text = lines.slice(first, first + LINES_PER_MESSAGE).join("\n");
    const result = highlighter.codeToTokens(text, {
      lang: "c",
      theme,
      grammarState,
      tokenizeMaxLineLength: 1000,
    });
    grammarState = result.grammarState;
    const tokens: Highlighted = result.tokens.map((line) =>
      line.map(({ content, color, offset }) => ({ content, color, offset })),
    );
    postMessage(tokens);
  }
});
