import { hashKey, useQuery } from "@tanstack/react-query";
import { type Topic, useOwnChanges } from "./cache";
import { isRefusal } from "./errors";

export interface LiveQuery<T> {
  data: T | undefined;
  error: Error | null;
  /** Whether `data` still answers the question before this one. */
  isPrevious: boolean;
  /** Changes when the user asks for something else, and not when a live update arrives. */
  identity: string;
  retry: () => void;
}

interface Options<T> {
  /** Null for a question about all campaigns. */
  campaign: string | null;
  /** A name for the question, and then its arguments. */
  key: readonly [string, ...unknown[]];
  topics: Topic[];
  /** `previous` is the last answer to the same question, for one that only asks what is new. */
  fetch: (signal: AbortSignal, previous: T | undefined) => Promise<T>;
  enabled?: boolean;
  /** Goes on showing the last answer while the one for new arguments loads. */
  keepPrevious?: boolean;
  /** Asks again this often, for an answer that changes without an event. */
  pollMilliseconds?: number;
}

/** Asks the daemon, and asks again whenever one of the topics changes. */
export function useLiveQuery<T>({
  campaign,
  key,
  topics,
  fetch,
  enabled = true,
  keepPrevious = false,
  pollMilliseconds,
}: Options<T>): LiveQuery<T> {
  const queryKey = [campaign, ...key];
  const query = useQuery<T>({
    queryKey,
    queryFn: ({ signal, client }) => fetch(signal, client.getQueryData<T>(queryKey)),
    meta: { campaign, topics },
    enabled,
    refetchInterval: pollMilliseconds,
    placeholderData: (previous, asked) =>
      (keepPrevious && enabled && asked?.queryKey[0] === campaign ? previous : undefined) as undefined,
  });
  const changes = useOwnChanges();
  return {
    // The last answer outlasts a lost connection, but not the news that its subject is gone.
    data: isRefusal(query.error) ? undefined : query.data,
    error: query.error,
    isPrevious: query.isPlaceholderData,
    identity: hashKey([queryKey, query.isPlaceholderData, topics.map((topic) => changes[topic])]),
    retry: () => void query.refetch(),
  };
}
