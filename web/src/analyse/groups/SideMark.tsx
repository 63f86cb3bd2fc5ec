/** The letter and colour of one of the two compared groups. */
export const SideMark = ({ side }: { side: "a" | "b" }) => (
  <span className={`side-mark ${side}`}>{side.toUpperCase()}</span>
);
