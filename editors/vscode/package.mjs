// Packs the extension: npm run package -- [--binary FILE [--target PLATFORM]] [--out FILE]
//
// With a binary, the package is for one platform, by default this one. Without, it runs anywhere
// and needs hiplint to be installed.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";

const text = { type: "string" };
const { values } = parseArgs({ options: { binary: text, target: text, out: text } });
// npm runs scripts in the package's folder, but paths are meant from where the user stands.
const given = (file) => path.resolve(process.env.INIT_CWD ?? ".", file);
const target = values.binary && (values.target ?? `${process.platform}-${process.arch}`);

const manifest = JSON.parse(fs.readFileSync("package.json", "utf8"));
const stage = fs.mkdtempSync(path.join(os.tmpdir(), "hiplint-vsix-"));
try {
  for (const name of ["dist", "syntaxes", "language-configuration.json", "README.md"]) {
    fs.cpSync(name, path.join(stage, name), { recursive: true });
  }
  fs.cpSync("../../LICENSE", path.join(stage, "LICENSE"));
  if (values.binary) {
    const bundled = path.join(stage, "bin", target.startsWith("win32") ? "hiplint.exe" : "hiplint");
    fs.cpSync(given(values.binary), bundled, { dereference: true });
    fs.chmodSync(bundled, 0o755);
  }
  const files = fs.readdirSync(stage);
  fs.writeFileSync(
    path.join(stage, "package.json"),
    JSON.stringify({ ...manifest, files }, null, 2),
  );
  await createVSIX({
    cwd: stage,
    packagePath: given(
      values.out ?? `hiplint-${manifest.version}${target ? `-${target}` : ""}.vsix`,
    ),
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  fs.rmSync(stage, { recursive: true, force: true });
}
