// The browser that the suites share.

import { chromium } from "playwright-core";

/** The value of a variable that `cargo xtask e2e` sets. */
export function required(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run this with \`cargo xtask e2e\``);
  return value;
}

/** Starts headless Chromium, with its own network traffic switched off. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: required("CHROMIUM"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
