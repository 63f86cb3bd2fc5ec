import "./compare.css";

/** Reasons to doubt that a comparison is fair. */
export function Notices({ notices }: { notices: string[] }) {
  return notices.map((notice) => (
    <p key={notice} className="compare-notice" role="note">
      Note: {notice}
    </p>
  ));
}
