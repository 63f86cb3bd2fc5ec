import { ImageDown } from "lucide-react";
import type { ReactElement } from "react";
import { MenuControl } from "../actions/Control";
import { saveFile } from "../api/download";
import { useCampaigns } from "../api/queries";
import type { Schemas } from "../api/types";
import { IconButton } from "../components/Hint";
import { Menu } from "../components/Menu";
import { useCampaignName } from "../location/useLocation";
import { FigureCaveats } from "./Figure";
import { standalone, toPng, toSvg } from "./picture";

interface Props {
  /** Without an extension. */
  fileName: string;
  /** A `Figure`, once there is something to show. */
  chart: () => ReactElement | null | undefined;
  /** What the chart shows, if that is not the campaign of the page. */
  of?: Pick<Schemas["Contest"], "scope" | "notices">;
}

export function SaveChart({ fileName, chart, of }: Props) {
  const name = useCampaignName();
  const campaign = useCampaigns().data?.find((campaign) => campaign.name === name);
  const scope = (of ?? campaign)?.scope;
  const caveats = [
    ...(scope ? [`Scope: ${scope.text}`] : []),
    ...(of?.notices ?? []).map((notice) => `Note: ${notice}`),
  ];
  async function save(format: "svg" | "png") {
    const drawn = chart();
    if (!drawn) throw new Error("There is no chart to save yet.");
    const picture = standalone(<FigureCaveats value={caveats}>{drawn}</FigureCaveats>);
    saveFile(format === "svg" ? toSvg(picture) : await toPng(picture), `${fileName}.${format}`);
    return { title: `Saved ${fileName}.${format}` };
  }
  return (
    <Menu
      trigger={
        <IconButton label="Save chart" className="small">
          <ImageDown />
        </IconButton>
      }
    >
      <MenuControl onlyReads action={() => save("svg")}>
        Save as SVG
      </MenuControl>
      <MenuControl onlyReads action={() => save("png")}>
        Save as PNG
      </MenuControl>
    </Menu>
  );
}
