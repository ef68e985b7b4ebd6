// Bundles the extension into dist, beside the licences of the packages that went into it.
import { copyFile, readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const folders = new Set(Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/[^/]+/.exec(path) ?? []));
const notices = [...folders].map(async (folder) => {
  const file = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("/").at(-1)}\n\n${await readFile(`${folder}/${file}`, "utf8")}`;
});
await writeFile("dist/NOTICES.txt", (await Promise.all(notices)).join("\n\n"));
await copyFile("../../LICENSE", "LICENSE");
