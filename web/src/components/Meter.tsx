/** A share from 0 to 1 as a bar. It illustrates a figure that stands beside it in text. */
export function Meter({ share, colour }: { share: number; colour?: string }) {
  return (
    <span className="meter" aria-hidden>
      <span style={{ width: `${100 * Math.min(1, Math.max(0, share || 0))}%`, background: colour }} />
    </span>
  );
}
