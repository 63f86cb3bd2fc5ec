export interface MiniBar {
  /** In bars from the left, and in shares of the full height. */
  left: number;
  width: number;
  height: number;
  colour: string;
}

/** A histogram the size of a word. Later bars cover earlier ones. */
export function MiniBars({ label, slots, bars }: { label: string; slots: number; bars: MiniBar[] }) {
  return (
    <svg
      className="mini-bars"
      viewBox={`0 0 ${slots} 1`}
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      {bars
        .filter(({ height }) => height > 0)
        .map(({ left, width, height, colour }) => (
          <rect
            key={`${left}${colour}`}
            x={left}
            y={1 - height}
            width={width}
            height={height}
            style={{ fill: colour }}
          />
        ))}
    </svg>
  );
}
