// Uses the installed extension as a person does. Run it with `cargo xtask e2e vscode`.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { Workbench, eventually } from "./workbench.js";

const SQUIGGLE = ":is(.squiggly-error, .squiggly-warning, .squiggly-info)";

/** Returns a version of `it` whose failures leave a screenshot. */
function withWorkbench(code, options) {
  before(() => code.start("project", options));
  after(() => code.stop());
  return (name, body) =>
    it(name, () =>
      body().catch(async (error) => {
        const picture = path.join(os.tmpdir(), `hiplint-${name.replace(/\W+/g, "-")}.png`);
        await code.page.screenshot({ path: picture });
        throw new Error(`${error.message}\nThe screen is in ${picture}`, { cause: error });
      }),
    );
}

describe("in a trusted workspace", () => {
  const code = new Workbench();
  const settings = { "editor.codeActionsOnSave": { "source.fixAll.hiplint": "explicit" } };
  const test = withWorkbench(code, { settings });
  const saved = (name, pattern) => eventually(() => assert.match(code.read(name), pattern));
  const found = () => code.inEditor(SQUIGGLE).waitFor();
  const clean = () => code.inEditor(SQUIGGLE).waitFor({ state: "detached" });

  test("a .hip file is highlighted, and shows its route and its finding", async () => {
    await code.open("reduce.hip");
    await found();
    await code.page.locator('[id="status.editor.mode"]', { hasText: "HIP" }).waitFor();
    await code.page.locator(".statusbar-item", { hasText: "hiplint: hip" }).waitFor();
    await code.inEditor('.view-line span span:not(.mtk1):text-is("__global__")').waitFor();
  });

  test("a setting takes effect at once", async () => {
    code.configure({ "hiplint.ignore": ["hardcoded-warp-size"] });
    await clean();
    code.configure({});
    await found();
  });

  test("a quick fix mends the finding", async () => {
    await code.goTo(5, 32);
    await code.quickFixes();
    await code.page.keyboard.press("Enter");
    await clean();
    await code.page.keyboard.press("Control+S");
    await saved("reduce.hip", /\/\* é😀 \*\/ if \(threadIdx\.x % warpSize == 0\)/);
  });

  test("a hover names the counterpart, and links to the rule's help", async () => {
    await code.open("status.hip");
    await found();
    await code.goTo(3, 60);
    await code.command("Show or Focus Hover");
    await code.page
      .locator(".monaco-hover .markdown-hover", { hasText: "hipErrorOutOfMemory" })
      .waitFor();
    await code.page
      .locator(".monaco-hover .code-link", { hasText: "untranslated-error-symbol" })
      .click();
    await code.page.locator(".tab.active", { hasText: "untranslated-error-symbol.md" }).waitFor();
    await code.inEditor('.view-line:has-text("untranslated-error-symbol")').waitFor();
  });

  test("saving applies the safe fixes", async () => {
    await code.open("status.hip");
    await code.page.keyboard.press("Control+S");
    await saved("status.hip", /status == hipErrorOutOfMemory/);
  });

  test("the command applies them too", async () => {
    await code.page.keyboard.press("Control+Z");
    await found();
    await code.command("hiplint: Apply All Safe Fixes");
    await clean();
  });

  test("a fix changes a file that is not open", async () => {
    await code.open("busy.h");
    await found();
    await code.goTo(4, 66);
    await code.quickFixes();
    await code.page.keyboard.press("Enter");
    await clean();
    await code.command("File: Save All Files");
    await saved("busy.h", /== hipErrorNotReady/);
    await saved("poll.hip", /is_busy\(status\)/);
  });

  test("inlay hints show the counterparts", async () => {
    await code.open("buffer.cu");
    code.configure({ "hiplint.inlayHints": true });
    await code.inEditor('.view-line:has-text("hipFree")').waitFor();
    code.configure({});
  });

  test("a port is shown before it is applied", async () => {
    const apply = code.page.locator(".statusbar-item", { hasText: "Apply the port" });
    const preview = async () => {
      await code.command("hiplint: Port This File");
      await code.pick("Make this file build for both vendors");
      await code.page
        .locator(".multiDiffEditor .view-line", { hasText: "hipFree" })
        .first()
        .waitFor();
      await apply.waitFor();
    };
    await preview();
    await code.command("View: Close Editor");
    await apply.waitFor({ state: "detached" });
    assert.ok(!fs.existsSync(path.join(code.folder, "hip_compat.h")));

    await preview();
    await code.notification("both vendors").getByRole("button", { name: "Apply" }).click();
    await code.page.locator(".explorer-item", { hasText: "hip_compat.h" }).waitFor();
    // The new file is listed before its text is there to be saved.
    await eventually(async () => {
      await code.command("File: Save All Files");
      assert.match(code.read("buffer.cu"), /#include "hip_compat.h"/);
      assert.match(code.read("hip_compat.h"), /hipFree/);
    });
  });

  test("the report opens", async () => {
    await code.command("hiplint: Open the Porting Report");
    await code.webview().getByText("gfx942").first().waitFor();
    await code.command("View: Close Editor");
  });

  test("an error's message is explained", async () => {
    await code.command("hiplint: Explain");
    await code.page.getByPlaceholder("invalid device function").fill("invalid device function");
    await code.page.keyboard.press("Enter");
    await code.webview().getByText("hipErrorInvalidDeviceFunction").first().waitFor();
  });

  test("a wrong path names its setting, and the log shows each start", async () => {
    code.configure({ "hiplint.path": "/no/such/hiplint" });
    await code.notification("hiplint.path").waitFor();
    code.configure({});
    await code.command("hiplint: Show the Log");
    const starts = code.page.locator(".output-view .view-line", { hasText: "Starting" });
    await starts.nth(1).waitFor();
    await code.command("hiplint: Restart the Server");
    await starts.nth(2).waitFor();
  });
});

describe("in Restricted Mode", () => {
  const code = new Workbench();
  const test = withWorkbench(code, { trusted: false, settings: { "hiplint.path": "./marker.sh" } });

  test("only the extension's own binary runs", async () => {
    const marker = path.join(code.folder, "marker.sh");
    fs.writeFileSync(marker, '#!/bin/sh\ntouch "$0.ran"\n', { mode: 0o755 });
    await code.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
    await code.open("reduce.hip");
    await code.inEditor(SQUIGGLE).waitFor();
    assert.ok(!fs.existsSync(`${marker}.ran`));
  });
});
