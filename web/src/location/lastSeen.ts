import { href, pathOf, type Route, withView } from "./route";
import { useAddress } from "./useLocation";

const views = new Map<string, string>();
const remember = ({ fragment }: { fragment: string }) =>
  void views.set(pathOf(fragment), withView(fragment, { trial: null }));
remember(useAddress.getState());
useAddress.subscribe(remember);

/** A page's address with the view as the user left it, so that a look at another page loses no selection. */
export const lastSeen = (route: Route) => views.get(href(route)) ?? href(route);
