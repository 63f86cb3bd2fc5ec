import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactElement, useRef } from "react";
import { Control, MenuControl } from "../../actions/Control";
import { useAction } from "../../actions/useAction";
import { showChange } from "../../api/cache";
import { api, body } from "../../api/client";
import { SaveChart } from "../../chart/SaveChart";
import { Menu, MenuHeading } from "../../components/Menu";
import { Empty, Loaded } from "../../components/Panel";
import { changeView, useViewState } from "../../location/useLocation";
import { Choose } from "../Choose";
import { useOrderedParameters } from "../parameters/useEffects";
import { scopeInWords, useScope, within } from "../scope";
import { useTrials } from "../useTrials";
import { View } from "../View";
import { Plot } from "./Plot";
import { byParameter, colourings } from "./useColouring";
import { useHasMap, useMap, useMapStyle } from "./useMap";
import "./coverage.css";

const methodNames = { umap: "UMAP", tsne: "t-SNE", pca: "PCA" };
const distanceNames = { jaccard: "Jaccard", cosine: "Cosine", euclidean: "Euclidean" };

export function CoverageView() {
  const scope = useScope();
  const style = useMapStyle();
  const map = useMap();
  const trials = useTrials().data;
  const figure = useRef<ReactElement>(null);
  const [colour, setColour] = useViewState("colour");
  const parameters = useOrderedParameters().map(({ name }) => [byParameter(name), name] as const);
  const refit = useAction(async () => {
    await body(api.POST("/api/v1/campaigns/{name}/map/refit", within(scope, style)));
    await showChange(scope.campaign, "trials");
    return { title: "The map is laid out anew" };
  });
  const title = `${scopeInWords(scope)}: trials by ${methodNames[style.method]} and ${distanceNames[style.distance]} distance`;
  if (useHasMap() === false) {
    return (
      <View name="map">
        <Empty title="A map needs each trial's branches">
          This campaign was imported without them. Import it with <code>--coverage</code> to see which trials
          are alike.
        </Empty>
      </View>
    );
  }
  return (
    <View
      name="map"
      actions={
        <>
          <Choose
            label="Colour by"
            value={colour ?? ""}
            choices={[...colourings, ...parameters]}
            onChange={(word) => setColour(word || null)}
          />
          <LayoutMenu refit={refit.run} />
          <SaveChart fileName={`${scope.campaign}-map`} chart={() => figure.current} />
        </>
      }
    >
      <Loaded query={map}>
        {(map) => (
          <>
            {trials && <Plot map={map} trials={trials} title={title} figure={figure} />}
            {(map.outgrown || refit.busy) && (
              <Control
                className="button small map-refit"
                title={`The layout dates from ${map.fitted_trials} trials. A new one moves every dot.`}
                aria-disabled={refit.busy}
                onClick={() => refit.run()}
              >
                {refit.busy ? "Laying out…" : "Lay out anew"}
              </Control>
            )}
          </>
        )}
      </Loaded>
    </View>
  );
}

const tick = (
  <span className="menu-tick">
    <DropdownMenu.ItemIndicator>
      <Check />
    </DropdownMenu.ItemIndicator>
  </span>
);

function LayoutMenu({ refit }: { refit: () => void }) {
  const style = useMapStyle();
  const [contours, setContours] = useViewState("contours");
  const choices = (name: keyof typeof style, names: Record<string, string>) => (
    <DropdownMenu.RadioGroup
      value={style[name]}
      onValueChange={(next) => changeView({ [name]: next, camera: null })}
    >
      {Object.entries(names).map(([choice, caption]) => (
        <DropdownMenu.RadioItem key={choice} className="menu-item" value={choice}>
          {tick} {caption}
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
  return (
    <Menu
      trigger={
        <button type="button" className="button small map-layout" title="Method, distance and contours">
          {methodNames[style.method]}, {distanceNames[style.distance]} <ChevronDown />
        </button>
      }
    >
      <MenuHeading>Method</MenuHeading>
      {choices("method", methodNames)}
      <MenuHeading>Distance between branch sets</MenuHeading>
      {choices("distance", distanceNames)}
      <MenuHeading>Map</MenuHeading>
      <DropdownMenu.CheckboxItem
        className="menu-item"
        checked={contours !== null}
        onCheckedChange={(on) => setContours(on ? "on" : null)}
      >
        {tick} Density contours
      </DropdownMenu.CheckboxItem>
      <MenuControl onSelect={() => refit()}>
        <span className="menu-tick" /> Lay out anew
      </MenuControl>
    </Menu>
  );
}
