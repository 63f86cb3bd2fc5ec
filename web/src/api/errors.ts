// Why a request failed, in words for whoever sits at the page.

export class ApiError extends Error {
  /** Undefined if no answer came. */
  readonly status: number | undefined;

  /** `said` is the daemon's own account, which a proxy's answer lacks. */
  constructor(status: number | undefined, said?: string) {
    super(inWords(status, said));
    this.status = status;
  }
}

/** Whether the daemon understood and said no, so that asking again is of no use. */
export const isRefusal = (error: Error | null) => error instanceof ApiError && (error.status ?? 500) < 500;

export const isNotFound = (error: Error | null) => error instanceof ApiError && error.status === 404;

function inWords(status: number | undefined, said: string | undefined): string {
  if (said === undefined) {
    return status === undefined || status > 500
      ? "The daemon cannot be reached. Check that it is running, and your tunnel or proxy too."
      : `Something between this page and the daemon refused the request, with status ${status}.`;
  }
  if (status === 500)
    return `Something went wrong in the daemon, and its log may say more. ${asSentence(said)}`;
  return asSentence(said);
}

/** A message may also begin with a name or a path, whose case must stay. */
const commonOpening =
  /^(an?|the|this|that|there|its?|no|none|nothing|not|one|only|each|every|all|some|someone|cannot|name|give|edit|trial|iteration|coverage) (?!has |is |was )|^(there|it|this|that|nothing|someone) /;

/** What the system and the daemon's parser put in terms that only a programmer knows. */
const withoutJargon = (said: string) =>
  said
    .replace(/ \(os error \d+\)/g, "")
    .replace(
      /invalid (value|type): .*, expected (a nonzero )?[ui](\d+|size)$/,
      "this is not a whole number that it can take",
    );

/** The daemon writes for a terminal: in lower case, and without a full stop. */
export function asSentence(said: string): string {
  const message = withoutJargon(said);
  const opened = commonOpening.test(message) ? message.charAt(0).toUpperCase() + message.slice(1) : message;
  return /[.?!]$|\n/.test(opened) ? opened : `${opened}.`;
}
