import { ChevronsUpDown, Moon, Sun } from "lucide-react";
import { useCampaigns } from "../api/queries";
import type { Campaign } from "../api/types";
import { IconButton } from "../components/Hint";
import { Menu, MenuItem } from "../components/Menu";
import { ScopeBadge } from "../components/ScopeBadge";
import { useConnection } from "../live/connection";
import { lastSeen } from "../location/lastSeen";
import { type CampaignPage, campaignPages, href, type Route } from "../location/route";
import { CampaignControls } from "../steer/CampaignControls";
import { StateBadge } from "../steer/StateBadge";
import { chooseTheme, useTheme } from "../theme/theme";
import { Banners } from "./Banners";
import icon from "./icon.svg";
import { ReadOnly } from "./ReadOnly";

const pageNames = {
  campaigns: "Campaigns",
  compare: "Compare",
  studies: "Studies",
  new: "New campaign",
  monitor: "Monitor",
  analyse: "Analyse",
  gaps: "Gaps",
  reach: "Reach",
  costs: "Costs",
  refine: "Refine",
};
const connectionNames = { connecting: "Connecting", live: "Live", lost: "Offline" };

export function TopBar({ route }: { route: Route }) {
  const campaigns = useCampaigns().data ?? [];
  const current = campaigns.find(({ name }) => "campaign" in route && name === route.campaign);
  const otherTheme = useTheme() === "dark" ? "light" : "dark";
  const { link } = useConnection();
  const awaited = campaigns.find(({ state }) => state === "review");
  const title = [awaited && `● Review ${awaited.name}`, current?.name, pageNames[route.page], "kleetune"];
  return (
    <header className={awaited ? "top-bar attention" : "top-bar"}>
      <title>{title.filter(Boolean).join(" · ")}</title>
      <h1>
        <a className="row" href={href({ page: "campaigns" })} title="All campaigns">
          <img src={icon} alt="" /> <span className={current && "if-wide"}>kleetune</span>
        </a>
      </h1>
      {current && "campaign" in route && (
        <>
          <Switcher current={current} campaigns={campaigns} page={route.page} />
          <Tabs campaign={current} current={route.page} />
        </>
      )}
      <Banners route={route} />
      <ReadOnly />
      {current && (
        <>
          <ScopeBadge scope={current.scope} />
          <StateBadge campaign={current} />
          <CampaignControls key={current.name} campaign={current} />
        </>
      )}
      <span className={`connection ${link} small muted`}>
        <span className="if-wide">{connectionNames[link]}</span>
      </span>
      <IconButton label={`Use the ${otherTheme} theme`} onClick={() => chooseTheme(otherTheme)}>
        {otherTheme === "dark" ? <Moon /> : <Sun />}
      </IconButton>
    </header>
  );
}

function Switcher({
  current,
  campaigns,
  page,
}: {
  current: Campaign;
  campaigns: Campaign[];
  page: CampaignPage;
}) {
  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="button switcher" aria-label={`Campaign ${current.name}`}>
          <span className="truncate">{current.name}</span> <ChevronsUpDown />
        </button>
      }
    >
      {campaigns.map((campaign) => (
        <MenuItem
          key={campaign.name}
          onSelect={() => location.assign(lastSeen({ page, campaign: campaign.name }))}
        >
          <span className="grow truncate">{campaign.name}</span> <StateBadge campaign={campaign} />
        </MenuItem>
      ))}
      <MenuItem onSelect={() => location.assign(href({ page: "campaigns" }))}>
        <span className="muted">All campaigns</span>
      </MenuItem>
    </Menu>
  );
}

function Tabs({ campaign: { name, draft_edits }, current }: { campaign: Campaign; current: CampaignPage }) {
  return (
    <nav className="tabs" aria-label="Pages">
      {campaignPages.map((page) => (
        <a
          key={page}
          href={lastSeen({ page, campaign: name })}
          aria-current={page === current ? "page" : undefined}
          onClick={(event) => page === current && event.preventDefault()}
        >
          {pageNames[page]}
          {page === "refine" && draft_edits > 0 && (
            <span className="badge accent" title="Edits in the draft">
              {draft_edits}
            </span>
          )}
        </a>
      ))}
    </nav>
  );
}
