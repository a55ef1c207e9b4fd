// Takes pictures of an empty board and a busy one: ELBOW=PROGRAM node tests/browser/screenshots.js FOLDER

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, Lab, launch } from "./lab.js";

const FOLDERS = {
  "src/auth": "login.ts session.ts tokens.ts password.ts oauth.ts",
  "src/billing": "invoice.ts tax.ts refund.ts plans.ts currency.ts webhook.ts",
  "src/api": "routes.ts errors.ts limits.ts cart.ts orders.ts",
  "src/ui": "Cart.tsx Checkout.tsx Header.tsx Search.tsx theme.css",
  "db/migrations": "001.sql 002.sql 003.sql",
  tests: "auth.test.ts billing.test.ts cart.test.ts",
  docs: "api.md deploy.md",
  ".": "README.md package.json",
};
const CODE = 'import { config } from "../config";\n\nexport const retries = config.retries;\n';
const ADDED = "\nexport function isFresh(issuedAt: number) {\n  return Date.now() - issuedAt < config.lifetime;\n}\n";
const PLAN = `# Launch plan\n\nWe ship **passkeys** and the new tax rules together, behind \`flags.checkout\`.\n
## Order of work\n\n- [x] Move sessions to the database\n- [ ] Rotate refresh tokens\n- [ ] Charge VAT by country\n
## Decisions\n\n- Tokens last _15 minutes_; see [the API notes](docs/api.md).\n- Prices stay in cents.\n
> Ask before touching the migrations.\n\n\`\`\`sh\nnpm test -- billing\n\`\`\`\n`;

function bustle(lab) {
  const at = (minutes) => Object.assign(lab.env, { ELBOW_NOW: new Date(Date.now() - minutes * 60_000).toISOString() });
  const add = (key, title, ...rest) => lab.elbow("human", "item", "add", title, "--key", key, ...rest);
  at(26);
  lab.sh("git worktree add -q ../search");
  add("auth-1", "Move sessions to the database", "--list", "auth");
  add("api-1", "Return errors as JSON", "--list", "api");
  add("auth-2", "Rotate refresh tokens", "--list", "auth", "--priority", "1", "--paths", "src/auth");
  add("tax-1", "Charge VAT by country", "--list", "billing", "--paths", "src/billing");
  add("ui-1", "Search as you type", "--list", "ui");
  add("api-2", "Rate-limit the login route", "--list", "api", "--priority", "0");
  add("ui-2", "Show tax in the cart", "--list", "ui", "--after", "tax-1");
  add("auth-3", "Sign in with passkeys", "--list", "auth", "--after", "auth-2");
  add("doc-1", "Describe the refund flow", "--list", "docs");
  add("ui-3", "Keep the cart across tabs", "--list", "ui");
  for (const key of ["api-1", "auth-1"]) lab.elbow("human", "item", "tick", key);
  const auth = lab.agent("claude", "3f9a2c71");
  at(21);
  const tax = lab.agent("codex", "b07e41d9");
  const search = lab.agent("claude", "c85d10ae", "../search");
  auth.elbow("intent", "Rotating refresh tokens on every use");
  tax.elbow("intent", "Adding VAT rates for the EU");
  search.elbow("intent", "Building instant product search");
  auth.elbow("claim", "auth-2");
  tax.elbow("claim", "tax-1");
  search.elbow("claim", "ui-1");
  search.elbow("claim", "src/ui");
  at(12);
  for (const path of ["src/auth/tokens.ts", "src/auth/session.ts", "tests/auth.test.ts"]) auth.append(path, ADDED);
  for (const path of ["src/billing/tax.ts", "src/billing/invoice.ts", "src/api/cart.ts"]) tax.append(path, ADDED);
  tax.elbow("item", "add", "Round VAT per line or per invoice?", "--kind", "question", "--key", "q-1");
  at(7);
  auth.elbow("item", "add", "Create the staging OAuth client", "--kind", "request", "--key", "r-1");
  for (const path of ["src/ui/Search.tsx", "src/ui/Header.tsx"]) search.append(path, ADDED);
  at(4);
  lab.sh("git restore src/api/cart.ts");
  tax.elbow("changes");
  auth.append("src/api/routes.ts", ADDED);
  at(1);
  tax.append("src/api/routes.ts", "\nexport const vatRoute = '/vat';\n");
  search.elbow("message", "codex", "I need the cart total with tax once you have it");
  delete lab.env.ELBOW_NOW;
}

const paths = Object.entries(FOLDERS).flatMap(([folder, names]) => names.split(" ").map((name) => join(folder, name)));
const [browser, lab] = [await launch(), new Lab(Object.fromEntries(paths.map((path) => [path, CODE])))];

async function shoot(name, ready, { act, ...options } = {}) {
  const page = await lab.open(browser, options);
  await page.locator(ready).first().waitFor();
  await act?.(page);
  await page.screenshot({ path: join(process.argv[2], `${name}.png`), fullPage: name === "narrow" });
  await page.close();
}

try {
  for (const colorScheme of ["light", "dark"]) await shoot(`empty-${colorScheme}`, ".tile", { colorScheme });
  bustle(lab);
  const { id } = await lab.ask("pad-create", { title: "Launch plan", body: PLAN });
  const viewport = { width: 1440, height: 1000 };
  for (const colorScheme of ["light", "dark"]) await shoot(`board-${colorScheme}`, ".tile", { colorScheme, viewport });
  await shoot("narrow", ".tile", { viewport: { width: 390, height: 800 } });
  await shoot("changes", ".diff", { at: "#changes" });
  await shoot("pad", ".md-h1", { at: `#pads/${id}` });
  const collide = async (page) => {
    await page.route("**/pad-write", (route) => route.abort());
    await page.getByRole("checkbox").last().click();
    await lab.ask("pad-write", { pad: id, edit: { append: { text: "VAT is rounded per line." } }, guard: "missing" });
    await page.getByRole("textbox", { name: "Their version" }).waitFor();
  };
  await shoot("conflict", ".md-h1", { at: `#pads/${id}`, colorScheme: "dark", act: collide });
  const tmux = lab.watch(110, 44);
  await eventually(() => tmux("capture-pane", "-p").match(/Timeline/).length);
  writeFileSync(join(process.argv[2], "watch.txt"), tmux("capture-pane", "-pe"));
} finally {
  await lab.close().finally(() => browser.close());
}
