// The one event stream of the page, and whether it is up.

import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useSyncExternalStore } from "react";
import { create } from "zustand";
import { queryClient } from "../api/cache";
import { api, body, checkToken } from "../api/client";
import { refreshAfter } from "./refresh";

export const useConnection = create<{ link: "connecting" | "live" | "lost" }>(() => ({ link: "connecting" }));

/** The daemon sends a comment every 15 s. A dead SSH tunnel sends nothing, not even an error. */
const longestSilence = 40_000;
const retryMilliseconds = 1500;
const hiddenPollMilliseconds = 20_000;

/** Returns or throws when the stream ends. Unlike `EventSource`, it sees comments and sends a header. */
async function listen(stop: AbortSignal) {
  const silence = new AbortController();
  let watchdog: number | undefined;
  const heard = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => silence.abort(), longestSilence);
  };
  try {
    heard();
    const signal = AbortSignal.any([stop, silence.signal]);
    await checkToken(signal);
    const stream = await body(api.GET("/api/v1/events", { parseAs: "stream", signal }));
    if (!stream) return;
    // Events only say what is stale, so asking everything again catches up after any gap.
    void queryClient.invalidateQueries();
    useConnection.setState({ link: "live" });
    await stream
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream({ onComment: heard }))
      .pipeTo(
        new WritableStream({
          write(message) {
            heard();
            refreshAfter(JSON.parse(message.data));
          },
        }),
      );
  } finally {
    clearTimeout(watchdog);
  }
}

async function stayConnected(stop: AbortSignal) {
  while (!stop.aborted) {
    // However the stream ended, the remedy is the same.
    await listen(stop).catch(() => undefined);
    if (stop.aborted) return;
    useConnection.setState({ link: "lost" });
    await new Promise((resolve) => setTimeout(resolve, retryMilliseconds));
  }
}

function watchVisibility(onChange: () => void) {
  document.addEventListener("visibilitychange", onChange);
  return () => document.removeEventListener("visibilitychange", onChange);
}

/**
 * A browser allows six connections to a host, so a hidden tab gives its stream up. It only asks now and then
 * for the list of campaigns, so that its title can call for a review.
 */
export function useLiveUpdates() {
  const hidden = useSyncExternalStore(watchVisibility, () => document.hidden);
  useEffect(() => {
    if (hidden) {
      const askForList = () => queryClient.invalidateQueries({ queryKey: [null, "campaigns"] });
      const timer = setInterval(askForList, hiddenPollMilliseconds);
      return () => clearInterval(timer);
    }
    const stop = new AbortController();
    void stayConnected(stop.signal);
    return () => stop.abort();
  }, [hidden]);
}
