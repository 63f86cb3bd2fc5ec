import { BellRing, CirclePlay, WifiOff } from "lucide-react";
import { useCampaigns } from "../api/queries";
import type { Campaign } from "../api/types";
import { Hint } from "../components/Hint";
import { formatMoment } from "../format/format";
import { useConnection } from "../live/connection";
import { lastSeen } from "../location/lastSeen";
import type { Route } from "../location/route";

/** What must be seen from any page. It stands in the top bar, so that nothing shifts for it. */
export function Banners({ route }: { route: Route }) {
  const campaigns = useCampaigns().data ?? [];
  const inReview = campaigns.filter(({ state }) => state === "review");
  const isPlayedBack = campaigns.some(
    ({ name, plan }) => plan?.playback && (!("campaign" in route) || name === route.campaign),
  );
  const lost = useConnection(({ link }) => link === "lost");
  const awaited = inReview.find(({ name }) => "campaign" in route && name === route.campaign) ?? inReview[0];
  return (
    <div className="banners" role="status">
      {lost && (
        <div className="banner lost">
          <WifiOff />
          <span className="truncate">
            <strong>Connection lost.</strong> Trying again
            <span className="if-wide">; what you see may be out of date</span>.
          </span>
        </div>
      )}
      {!lost && isPlayedBack && <Playback />}
      {!lost && awaited && <Review campaign={awaited} others={inReview.length - 1} />}
    </div>
  );
}

function Playback() {
  return (
    <Hint text="KLEE is not running. The demo plays back the tests that real KLEE wrote for each configuration; the tuner, the replay, the coverage and the analytics are live.">
      <a
        className="banner playback"
        href="https://klee-se.org/getting-started/"
        target="_blank"
        rel="noreferrer"
        aria-label="Recorded KLEE tests. Install KLEE"
      >
        <CirclePlay />
        <span>
          <strong>
            Recorded<span className="if-wide"> KLEE tests.</span>
          </strong>
          <span className="if-wide"> Install KLEE</span>
        </span>
      </a>
    </Hint>
  );
}

function Review({
  campaign: { name, iterations, review_deadline },
  others,
}: {
  campaign: Campaign;
  others: number;
}) {
  return (
    <a className="banner review" href={lastSeen({ page: "refine", campaign: name })}>
      <BellRing />
      <span className="banner-words">
        <strong className="truncate">{name}</strong> <strong>awaits your review</strong>{" "}
        <span className="truncate if-wide">
          after iteration {iterations.length}
          {review_deadline && `, until ${formatMoment(review_deadline)}`}
        </span>
        {others > 0 && <span> (and {others} more)</span>}
      </span>
    </a>
  );
}
