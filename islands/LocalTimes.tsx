import { useEffect } from "preact/hooks";
import { absoluteText, type TimeFormat } from "@/components/time_text.ts";
import { relativeText } from "@/kernel/words.ts";

function localize(): void {
  for (const element of document.querySelectorAll<HTMLTimeElement>("time[data-format]")) {
    const at = new Date(element.dateTime);
    const format = element.dataset.format as TimeFormat;
    const text = format === "relative" ? relativeText(at, new Date()) : absoluteText(at, format);
    // The text node is kept because Preact may own it, and written only on a change so the observer settles.
    if (element.firstChild && element.firstChild.nodeValue !== text) element.firstChild.nodeValue = text;
  }
}

/** Shows every `Time` on the page in the viewer's zone, including those that islands render later. */
export default function LocalTimes(): null {
  useEffect(() => {
    localize();
    const observer = new MutationObserver(localize);
    observer.observe(document.body, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ["datetime"],
    });
    const timer = setInterval(localize, 30_000);
    return () => {
      observer.disconnect();
      clearInterval(timer);
    };
  }, []);
  return null;
}
