// One browser for each file of tests, and a fresh lab for each test.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { eventually, Lab, launch } from "./lab.js";

const browser = await launch();
after(() => browser.close());

/** `body` is given the lab, and a way to open its board. */
export function scene(name, body) {
  test(name, async () => {
    const lab = new Lab();
    try {
      await body(lab, (options) => lab.open(browser, options));
    } finally {
      await lab.close();
    }
  });
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const sees = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();
export const becomes = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));
