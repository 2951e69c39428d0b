// Opens the page of a scratch copy of the example game, and works it as a user would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const examples = path.join(path.dirname(fileURLToPath(import.meta.url)), "../../examples");
const sources = path.join(examples, "../dzx-core/src/render/map/page");

/** WebGL is drawn in software, and only if it is asked for. */
export function launch({ webgl = false } = {}) {
  const graphics = webgl ? ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] : ["--disable-gpu", "--disable-3d-apis"];
  const args = [...graphics, "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

/** With FRESH=1, a page gets its script and style from the repository, so that a change needs no build. */
function freshened(html) {
  if (!process.env.FRESH) return html;
  const read = (name) => fs.readFileSync(path.join(sources, name), "utf8");
  const names = fs.readdirSync(path.join(sources, "script"), { recursive: true }).filter((name) => name.endsWith(".js"));
  const address = (name) => `data:text/javascript,${encodeURIComponent(`${read(`script/${name}`)}//# sourceURL=dzx/${name}`)}`;
  const imports = Object.fromEntries(names.map((name) => [`dzx/${name}`, address(name)]));
  const style = fs.readdirSync(sources).filter((name) => name.endsWith(".css")).reverse().map(read).join("");
  return html.replace(/(?<=<style>)[^]*?(?=<\/style>)/, () => style).replace(/(?<="importmap">).*?(?=<\/script>)/, () => JSON.stringify({ imports }));
}

export class Session {
  /** A folder with the examples' `game` and `text`, which lasts as long as the test. */
  constructor(test, browser) {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), "dzx-page-"));
    Object.assign(this, { browser, cleanUps: [], faults: [], env: { ...process.env, HOME: this.path(".home"), USERPROFILE: this.path(".home") } });
    for (const name of ["game", "text"]) fs.cpSync(path.join(examples, name), this.path(name), { recursive: true });
    test.after(async () => {
      for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
      fs.rmSync(this.folder, { recursive: true });
      assert.deepEqual(this.faults, []);
    });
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

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  /** Writes and opens a page. */
  async open(...args) {
    this.dzx("map", "--force", "-o", "map.html", ...args);
    fs.writeFileSync(this.path("map.html"), freshened(this.read("map.html")));
    return this.visit(pathToFileURL(this.path("map.html")).href);
  }

  /** Starts `dzx edit`, and opens the address that it prints. */
  async startEditor(...args) {
    const server = spawn(process.env.DZX, ["edit", "--no-open", ...args], { cwd: this.folder, env: this.env, stdio: ["ignore", "pipe", "pipe"] });
    let complaint = "";
    server.stderr.on("data", (text) => (complaint += text));
    const closed = once(server, "close");
    this.kill = () => server.kill("SIGKILL") && closed;
    this.cleanUps.push(this.kill);
    const [line] = await Promise.race([once(server.stdout, "data"), closed.then(() => [complaint])]);
    assert.match(String(line), /^http:/);
    return this.visit(String(line).trim());
  }

  /** The test fails if the page throws, logs an error or asks for anything outside its address. */
  async visit(address) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await this.browser.newContext({ viewport: { width: 1500, height: 860 }, permissions });
    const [page, faults] = [await context.newPage(), this.faults];
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && !message.text().includes("Failed to load resource") && faults.push(message.text()));
    page.on("request", (request) => /^(data|blob):/.test(request.url()) || request.url().startsWith(address) || faults.push(request.url()));
    if (process.env.FRESH && address.startsWith("http")) {
      await page.route(address, async (route) => route.fulfill({ contentType: "text/html", body: freshened(await (await fetch(address)).text()) }));
    }
    this.cleanUps.push(() => context.close());
    await page.goto(address);
    this.page = page;
    await page.locator("#main[aria-busy=false]").waitFor();
    await this.settle();
    return page;
  }

  /** Waits until the page has nothing more to load or draw. */
  async settle() {
    const isIdle = async () => {
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      return !document.querySelector("[aria-busy=true]");
    };
    for (const start = Date.now(); !(await this.page.evaluate(isIdle)); ) assert.ok(Date.now() - start < 60_000, "the page stays busy");
  }

  async text(selector) {
    await this.settle();
    return this.page.locator(selector).innerText();
  }

  /** Selects an entry from the list, which brings it to the middle of the map. */
  async pick(words) {
    const row = this.page.locator("#list .row", { hasText: words }).first();
    await this.settle();
    while (!(await row.count())) await this.page.locator("#list details:not([open]) > summary").first().click().then(() => this.settle());
    await row.click();
    await this.settle();
  }

  /** Selects the first thing that a search finds. */
  async search(text) {
    await this.page.locator("#search").fill(text);
    await this.press("Enter");
  }

  /** Types a value into a field of the editor's form. */
  async fill(field, text) {
    await this.settle();
    await this.page.getByLabel(field, { exact: true }).fill(text);
    await this.press("Enter");
  }

  async save() {
    await this.settle();
    await this.page.locator("#save").click();
    assert.match(await this.text("#status"), /^Saved/);
  }

  /** The pixel that is so many world units from the middle of the map, going by the scale bar. */
  async pixel(x = 0, z = 0) {
    const units = parseInt(await this.text("#scale"));
    const scale = (await this.page.locator("#scale").evaluate((bar) => parseFloat(bar.style.width))) / units;
    const box = await this.page.locator("#map").boundingBox();
    assert.ok(Math.abs(x * scale) < box.width / 2 && Math.abs(z * scale) < box.height / 2, `${x}, ${z} is outside the map`);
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
    await this.settle();
  }

  /** Presses keys in turn, each once the last has had its effect. */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key).then(() => this.settle());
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
