// Writes src/schemas from the JSON Schemas of the command line, so that a change there fails the type check here.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";

await mkdir("src/schemas", { recursive: true });
for (const name of ["audit", "error", "export", "list", "load", "log", "status"]) {
  const schema = JSON.parse(await readFile(`../../schemas/output/${name}.json`, "utf8"));
  const types = await compile({ ...schema, title: "Output" }, name, { additionalProperties: false, format: false });
  await writeFile(`src/schemas/${name}.d.ts`, types);
}
