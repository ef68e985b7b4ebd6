// Lays out one npm package in FOLDER: `npm.mjs FOLDER` the command, `npm.mjs FOLDER TARGET BINARY` one platform's binary.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const PLATFORMS = {
  "x86_64-unknown-linux-gnu": { os: ["linux"], cpu: ["x64"] },
  "aarch64-unknown-linux-gnu": { os: ["linux"], cpu: ["arm64"], libc: ["glibc"] },
  "x86_64-apple-darwin": { os: ["darwin"], cpu: ["x64"] },
  "aarch64-apple-darwin": { os: ["darwin"], cpu: ["arm64"] },
  "x86_64-pc-windows-msvc": { os: ["win32"], cpu: ["x64"] },
};

const [folder, target, binary] = process.argv.slice(2);
const metadata = JSON.parse(execFileSync("cargo", ["metadata", "--no-deps", "--format-version", "1"]));
const { name, version, description, license, keywords, repository } = metadata.packages[0];
const nameOf = ({ os, cpu }) => `${name}-${os}-${cpu}`;

function add(from, to, mode = 0o644) {
  cpSync(from, join(folder, to));
  chmodSync(join(folder, to), mode);
}

function command() {
  add("packaging/launcher.cjs", "launcher.cjs", 0o755);
  add("README.md", "README.md");
  const optionalDependencies = Object.fromEntries(Object.values(PLATFORMS).map((it) => [nameOf(it), version]));
  return { keywords, bin: { [name]: "launcher.cjs" }, engines: { node: ">=18" }, optionalDependencies };
}

function native() {
  const platform = PLATFORMS[target];
  if (!platform) throw new Error(`${target} is not among ${Object.keys(PLATFORMS).join(", ")}`);
  add(binary, join("bin", basename(binary)), 0o755);
  return {
    name: nameOf(platform),
    description: `The ${name} binary for ${target}`,
    ...platform,
    preferUnplugged: true,
  };
}

add("LICENSE", "LICENSE");
const shared = { name, version, description, license, repository: repository ?? undefined };
writeFileSync(
  join(folder, "package.json"),
  `${JSON.stringify({ ...shared, ...(target ? native() : command()) }, null, 2)}\n`,
);
