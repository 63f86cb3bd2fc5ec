import { href, pathOf, type Route, withView } from "./route";
import { fragment } from "./useLocation";

const views = new Map<string, string>();
const remember = () => void views.set(pathOf(fragment.get()), withView(fragment.get(), { trial: null }));
remember();
fragment.subscribe(remember);

/** A page's address with the view as the user left it, so that a look at another page loses no selection. */
export const lastSeen = (route: Route) => views.get(href(route)) ?? href(route);
