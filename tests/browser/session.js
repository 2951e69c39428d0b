// Opens the page of a scratch copy of the example game, and works it as a user would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const examples = path.join(path.dirname(fileURLToPath(import.meta.url)), "../../examples");

export function launch() {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

export class Session {
  /** A folder with the examples' `game` and `text`, which lasts as long as the test. */
  constructor(test, browser) {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "dzx-page-"));
    Object.assign(this, { test, browser });
    for (const name of ["game", "text"]) fs.cpSync(path.join(examples, name), this.path(name), { recursive: true });
    test.after(() => fs.rmSync(this.folder, { recursive: true }));
  }

  path(name) {
    return path.join(this.folder, name);
  }

  edit(name, old, replacement) {
    const text = fs.readFileSync(this.path(name), "utf8");
    assert.ok(text.includes(old), `${name} has no ${old}`);
    fs.writeFileSync(this.path(name), text.replace(old, () => replacement));
  }

  dzx(...args) {
    return execFileSync(process.env.DZX, args, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** Runs a line as if it were pasted into a shell. */
  paste(line, shell = "sh") {
    const env = { ...process.env, PATH: path.dirname(process.env.DZX) + path.delimiter + process.env.PATH };
    return execFileSync(shell, ["-c", line], { cwd: this.folder, encoding: "utf8", stdio: "pipe", env });
  }

  /** Writes and opens a page. The test fails if the page throws, logs an error or asks for anything. */
  async open(...args) {
    this.dzx("map", "-o", "map.html", ...args);
    const address = pathToFileURL(this.path("map.html")).href;
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await this.browser.newContext({ viewport: { width: 1400, height: 860 }, permissions });
    const [page, faults] = [await context.newPage(), []];
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url() === address || faults.push(request.url()));
    this.test.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(address);
    this.page = page;
    return page;
  }

  async settle() {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await this.page.locator("#map[aria-busy=false]").waitFor();
  }

  async text(selector) {
    await this.settle();
    return this.page.locator(selector).innerText();
  }

  /** Selects an entry from the list, which brings it to the middle of the map. */
  async pick(words) {
    await this.page.locator("#entries button", { hasText: words }).first().click();
  }

  /** The pixel that is so many world units from the middle of the map, going by the scale bar. */
  async pixel(x = 0, z = 0) {
    const units = parseInt(await this.text("#scale"));
    const scale = (await this.page.locator("#scale").evaluate((bar) => parseFloat(bar.style.width))) / units;
    const box = await this.page.locator("#map").boundingBox();
    return [box.x + box.width / 2 + x * scale, box.y + box.height / 2 + z * scale];
  }

  /** Zooms in until a pixel is well under a unit. */
  async zoomClose() {
    while (parseInt(await this.text("#scale")) > 50) await this.page.getByLabel("Zoom in").click();
  }

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 4 });
    await this.page.mouse.up();
  }

  /** What the last action put on the clipboard. */
  async copied() {
    const shown = await this.page.locator("#output").inputValue();
    await this.page.waitForFunction(async (text) => (await navigator.clipboard.readText()) === text, shown);
    await this.page.locator("#status", { hasText: "Copied." }).waitFor();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The red, green and blue of the map at a pixel. */
  async colour(pixel) {
    await this.settle();
    return this.page.locator("#map").evaluate((map, [x, y]) => {
      const box = map.getBoundingClientRect();
      return [...map.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data.slice(0, 3)];
    }, pixel);
  }
}
