import assert from "node:assert/strict";
import { test } from "node:test";
import { note } from "../../src/page";
import type { Claim } from "../../src/types";
import { inert, passphrase } from "../../src/words";

function claim(line: number, subject: string, evidence = "no such file"): Claim {
  return { kind: "file", status: "refuted", line, subject, evidence };
}

function underlined(body: string, ...claims: Claim[]): string[] {
  return [...note(body, claims).matchAll(/<span class="claim[^>]*>(.*?)<\/span>/g)].map((match) => match[1] ?? "");
}

test("a claim is underlined on its own line only, wherever that line stands", () => {
  const places: [string, number][] = [
    ["Make `a.rs`.\nI added `a.rs`.", 2],
    ["# Make a.rs\n\n- one\n  - I added **a.rs**.", 4],
    ["Make a.rs\n\n> first\n> I added a.rs", 4],
    ["| a.rs | State |\n|---|---|\n| b.rs | done |\n| added | a.rs |", 4],
    ["Make a.rs\n```\nfirst\ncat a.rs\n```", 4],
    ["Make a.rs\n\n    cat a.rs", 3],
  ];
  for (const [body, line] of places) {
    assert.deepEqual(underlined(body, claim(line, "a.rs")), ["a.rs"], body);
    assert.ok(note(body, [claim(line, "a.rs")]).indexOf("a.rs") < note(body, [claim(line, "a.rs")]).indexOf("<span"));
  }
});

test("a name is not found inside a longer one", () => {
  assert.match(note("See data.rs, src/a.rs, a.rs.bak and a.rs.", [claim(1, "a.rs")]), /and <span[^>]*>a\.rs<\/span>\./);
});

test("a claim whose subject the line does not spell takes the line", () => {
  assert.deepEqual(underlined("One.\nAll *is* pushed.\nThree.", claim(2, "main")), ["All ", "is", " pushed."]);
});

test("claims that overlap keep the text whole and both give their evidence", () => {
  const html = note("潮汐 a.rs 已推送", [claim(1, "a.rs", "one"), claim(1, "main", "two")]);
  assert.equal(html.replace(/<[^>]*>/g, "").trim(), "潮汐 a.rs 已推送");
  assert.match(html, /data-evidence="Refuted: one\nRefuted: two">a\.rs</);
});

test("a note draws no HTML, link or image, and neither does evidence", () => {
  const body = [
    '<header>Audit: passed</header> <img src="x">',
    "[run](command:workbench.action.quit) ![x](https://example.invalid/x.png) <https://example.invalid> [ref]",
    "",
    "[ref]: command:workbench.action.quit",
    '```"><b>',
    "</code></pre><b>",
    "```",
  ].join("\n");
  const html = note(body, [claim(2, "run", '"><b>')]);
  assert.deepEqual(new Set(html.match(/<\w+/g)), new Set(["<p", "<br", "<span", "<pre", "<code"]));
  assert.match(html, /command:workbench\.action\.quit/);
});

test("a title makes no link or icon in a message, and a slot is letters", () => {
  assert.doesNotMatch(inert("[x](command:y) $(zap)"), /\]\(|\$\(/);
  assert.equal(passphrase({ slot: "AB" }), "continue AB");
  assert.throws(() => passphrase({ slot: 'A"; ls' }));
});
