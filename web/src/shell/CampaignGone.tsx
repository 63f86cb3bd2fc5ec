import { Empty } from "../components/Panel";
import { href } from "../location/route";

export function CampaignGone({ name }: { name: string }) {
  return (
    <Empty title={`There is no campaign named ${name}`}>
      <p role="status">
        It has been deleted, or the link is wrong. <a href={href({ page: "campaigns" })}>See all campaigns</a>
      </p>
    </Empty>
  );
}
