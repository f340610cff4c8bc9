// Prints the time from navigation until a thread's last words are painted above a composer, and the bytes
// of the page. Each run has a new profile, so nothing is cached. Its window is REST_MS old when it navigates.

import { drive, newPage, setting } from "./browser.js";

await drive(async (browser) => {
  for (const link of setting("LINKS").split(" ")) {
    const page = await newPage(browser, "desktop", link);
    await page.addInitScript((words) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector("textarea") || !document.querySelector(".scroller")?.textContent.includes(words)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => performance.mark("usable")));
      });
      observer.observe(document, { childList: true, subtree: true });
    }, setting("LAST_WORDS"));
    await page.waitForTimeout(Number(setting("REST_MS")));
    await page.goto(link);
    await page.waitForFunction(() => performance.getEntriesByName("usable").length, null, { polling: 500 });
    console.log(await page.evaluate(() => {
      const loads = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")] as PerformanceResourceTiming[];
      return [performance.getEntriesByName("usable")[0]?.startTime, loads.reduce((bytes, load) => bytes + load.transferSize, 0)].join(" ");
    }));
    await page.context().close();
  }
});
