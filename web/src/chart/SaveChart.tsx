import { ImageDown } from "lucide-react";
import { saveFile } from "../api/download";
import { IconButton } from "../components/Hint";
import { Menu, MenuItem } from "../components/Menu";
import { toastError } from "../components/toasts";
import { standalone, toPng, toSvg } from "./picture";

interface Props {
  /** Without an extension. */
  fileName: string;
  /** The chart on screen, or one built for the occasion with a `width` and a `height`. */
  chart: () => SVGSVGElement | null | undefined;
}

export function SaveChart({ fileName, chart }: Props) {
  async function save(format: "svg" | "png") {
    const drawn = chart();
    if (!drawn) throw new Error("There is no chart to save yet.");
    const picture = standalone(drawn);
    saveFile(format === "svg" ? toSvg(picture) : await toPng(picture), `${fileName}.${format}`);
  }
  return (
    <Menu
      trigger={
        <IconButton label="Save chart" className="small">
          <ImageDown />
        </IconButton>
      }
    >
      <MenuItem onSelect={() => save("svg").catch(toastError)}>Save as SVG</MenuItem>
      <MenuItem onSelect={() => save("png").catch(toastError)}>Save as PNG</MenuItem>
    </Menu>
  );
}
