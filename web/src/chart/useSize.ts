import { useCallback, useState } from "react";

/** An element's size in pixels and the size of a rem, which follows the window. All are 0 at first. */
export function useSize() {
  const [size, setSize] = useState({ width: 0, height: 0, rem: 0 });
  const ref = useCallback((element: Element | null) => {
    if (!element) return undefined;
    const observer = new ResizeObserver(() =>
      setSize({
        width: element.clientWidth,
        height: element.clientHeight,
        rem: Number.parseFloat(getComputedStyle(document.documentElement).fontSize),
      }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}
