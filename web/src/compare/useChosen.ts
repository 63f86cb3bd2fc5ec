import { useCampaigns } from "../api/queries";
import { useViewState } from "../location/useLocation";

/** The campaigns and series that the address names, apart from those that are `gone`. */
export function useChosen() {
  const [word, setWord] = useViewState("names");
  const campaigns = useCampaigns().data;
  const exists = (named: string) => campaigns?.some(({ name, series }) => named === name || named === series);
  const named = word?.split(",") ?? [];
  const chosen = named.filter(exists);
  return {
    chosen,
    gone: named.filter((name) => exists(name) === false),
    toggle: (name: string) =>
      setWord(
        (chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]).join() || null,
      ),
  };
}
