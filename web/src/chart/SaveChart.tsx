import { ImageDown } from "lucide-react";
import type { ReactElement } from "react";
import { MenuControl } from "../actions/Control";
import { saveFile } from "../api/download";
import { IconButton } from "../components/Hint";
import { Menu } from "../components/Menu";
import { standalone, toPng, toSvg } from "./picture";

interface Props {
  /** Without an extension. */
  fileName: string;
  /** A `Figure`, once there is something to show. */
  chart: () => ReactElement | null | undefined;
}

export function SaveChart({ fileName, chart }: Props) {
  async function save(format: "svg" | "png") {
    const drawn = chart();
    if (!drawn) throw new Error("There is no chart to save yet.");
    const picture = standalone(drawn);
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
