import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";

export function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set`);
  return value;
}

/** The browser reaches only loopback, and the address that network.ts has in a namespace of its own. */
function launch(): Promise<Browser> {
  const executablePath = setting("PATH").split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  assert(executablePath, "there is no chromium on PATH; see test/integration/setup-web.sh");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 192.0.2.7"] });
}

const screens = {
  desktop: { viewport: { width: 1280, height: 820 } },
  phone: { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true },
};

export type Size = keyof typeof screens;

/** What a page must never do: throw, break its content policy, or ask another origin for anything. */
const faults: string[] = [];

export async function newPage(browser: Browser, size: Size, link: string): Promise<Page> {
  const page = await (await browser.newContext({ ...screens[size], ignoreHTTPSErrors: true })).newPage();
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => /^data:/.test(request.url()) || request.url().startsWith(new URL(link).origin + "/") || faults.push(`fetched ${request.url()}`));
  return page;
}

export function button(page: Page, name: string | RegExp): Locator {
  return page.getByRole("button", { name, exact: true });
}

export async function see(page: Page, text: string | RegExp): Promise<void> {
  await page.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Checks that the screen fits and that its controls have names. With LINTEL_SCREENSHOTS, it is saved in light and dark. */
export async function look(page: Page, name: string): Promise<void> {
  const cutOff = await page.evaluate(() => [...document.querySelectorAll(".page, .scroller, .dock, .top, dialog")].filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className));
  assert.deepEqual(cutOff, [], `${name} is too wide`);
  assert.doesNotMatch(await page.locator("body").ariaSnapshot(), /- (button|link|textbox|combobox|checkbox|radio|searchbox)( \[\w+\])*(:|$)/m);
  const folder = process.env.LINTEL_SCREENSHOTS;
  if (!folder) return;
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(folder, `${name}-${String(page.viewportSize()?.width ?? 0)}-${colorScheme}.png`) });
  }
}

/** Runs a script in a browser, and on a failure shows what its pages held. */
export async function drive(script: (browser: Browser) => Promise<void>): Promise<void> {
  const browser = await launch();
  try {
    await script(browser);
    assert.deepEqual(faults, []);
  } catch (error) {
    for (const page of browser.contexts().flatMap((context) => context.pages())) console.error((await page.locator("body").ariaSnapshot()).slice(-3000));
    console.error(faults);
    throw error;
  } finally {
    await browser.close();
  }
}
