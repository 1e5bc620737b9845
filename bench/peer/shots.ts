// Screenshots every story of a built Storybook as fast as we know how: a few pages that each
// load Storybook once and then switch stories, and the browser's own protocol for the pictures.
// Usage: shots.ts BUILT_STORYBOOK OUTPUT_FOLDER CHROMIUM
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

const PAGES = 8;
const PATIENCE_MS = 15_000;
const TYPES = new Map([
  [".css", "text/css"],
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".json", "application/json"],
  [".mjs", "text/javascript"],
  [".svg", "image/svg+xml"],
]);

const [built, output, executablePath] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, "http://localhost");
  try {
    const body = await readFile(join(built, pathname));
    response.setHeader("content-type", TYPES.get(extname(pathname)) ?? "application/octet-stream");
    response.setHeader("cache-control", "max-age=3600");
    response.end(body);
  } catch {
    response.writeHead(404).end();
  }
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const origin = `http://127.0.0.1:${server.address().port}`;

const { entries } = JSON.parse(await readFile(join(built, "index.json"), "utf8"));
const queue: string[] = Object.keys(entries).filter((id) => entries[id].type === "story");
await mkdir(output, { recursive: true });

const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-gpu",
    "--disable-partial-raster",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});

// These two run in the page. A story that fails ends the wait too, since real systems have some.
function hasRendered() {
  return ["finished", "completed", "errored"].includes(window.__STORYBOOK_PREVIEW__?.currentRender?.phase);
}

async function switchTo([storyId, patience]: [string, number]) {
  const channel = window.__STORYBOOK_ADDONS_CHANNEL__;
  const ends = ["storyRendered", "storyErrored", "storyThrewException", "playFunctionThrewException", "storyMissing"];
  const { promise, resolve } = Promise.withResolvers();
  for (const event of ends) channel.on(event, resolve);
  const timer = setTimeout(resolve, patience);
  channel.emit("setCurrentStory", { storyId, viewMode: "story" });
  await promise;
  clearTimeout(timer);
  for (const event of ends) channel.off(event, resolve);
  await document.fonts.ready;
}

async function work() {
  const context = await browser.newContext({ viewport: { width: 800, height: 600 } });
  const page = await context.newPage();
  const protocol = await context.newCDPSession(page);
  let loaded = false;
  for (let id = queue.shift(); id; id = queue.shift()) {
    try {
      if (loaded) {
        await page.evaluate(switchTo, [id, PATIENCE_MS]);
      } else {
        await page.goto(`${origin}/iframe.html?viewMode=story&id=${id}`);
        await page.waitForFunction(hasRendered, undefined, { timeout: PATIENCE_MS });
      }
      loaded = true;
    } catch {
      loaded = false;
      continue;
    }
    const { data } = await protocol.send("Page.captureScreenshot", { format: "png", optimizeForSpeed: true });
    await writeFile(join(output, `${id}.png`), data, "base64");
  }
}

await Promise.all(Array.from({ length: PAGES }, work));
await browser.close();
server.close();
server.closeAllConnections();
