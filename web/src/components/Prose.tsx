/** The daemon's words, with what it puts between backticks set as code. */
export function Prose({ text }: { text: string }) {
  return Object.entries(text.split(/`([^`\n]+)`/)).map(([position, piece]) =>
    Number(position) % 2 === 1 ? <code key={position}>{piece}</code> : piece,
  );
}
