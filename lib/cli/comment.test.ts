import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { COMMENT_LIMIT, COMMENT_MARKER, commentText } from "./comment";

const LINK = "https://holdfast.example.com/reviews/a1";
const ref = (name, kind = "ConfigMap") => ({ apiVersion: "v1", kind, namespace: "shop", name });
const CAUSE = {
  code: "review",
  key: "a",
  text: "Its folder is gone",
  summary: "Its folder is gone",
  remedy: "Put it back.",
};

const plan = (cluster, more = {}) => ({
  cluster,
  bundle: "infra-longhorn",
  release: "longhorn-system/longhorn",
  action: "uninstall",
  cause: CAUSE,
  risk: "data-loss",
  objects: [
    {
      ...ref("data", "PersistentVolumeClaim"),
      outcome: "destroyed",
      reason: "It is in the release",
      storage: { bytes: 2 ** 30 },
    },
  ],
  hooks: [],
  unknowns: [],
  notes: [],
  basis: "cluster",
  ...more,
});

const upgrade = (name, parts, more = {}) =>
  plan("prod-1", {
    bundle: name,
    release: `shop/${name}`,
    action: "upgrade",
    risk: "routine",
    objects: [],
    upgrade: {
      key: name,
      warnings: [],
      parts: parts.map((id) => ({ ...ref(id), id, group: "object", change: "changed" })),
    },
    ...more,
  });
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1));

test("the verdict and the remedy come first, and twelve clusters are said once", () => {
  const plans = times(12, (at) => plan(`prod-${at}`, at === 7 ? { unknowns: ["A hook could not be read"] } : {}));
  const text = commentText({ headline: "Merging this deletes longhorn on 12 clusters", plans, link: LINK });
  expect(text.split(/\n+/)).toEqual([
    "## Merging this deletes longhorn on 12 clusters",
    `**🔴 Data loss**: 12 volumes destroyed (12 GiB), 12 objects deleted. [Open in Holdfast](${LINK})`,
    "### 🔴 Data loss: uninstall of `longhorn-system/longhorn` on 12 clusters",
    `On ${times(12, (at) => `\`prod-${at}\``).join(", ")}.`,
    "Its folder is gone.",
    "**Remedy:** Put it back.",
    "- **Unknown:** A hook could not be read. (on `prod-7`)",
    "<details><summary>What happens to each object</summary>",
    "- **destroyed** PersistentVolumeClaim `shop/data` (1 GiB): It is in the release.",
    "</details>",
    COMMENT_MARKER,
  ]);
});

test("what could not be read is not green", () => {
  const text = commentText({ headline: "Nothing", plans: [], unread: [{ cluster: "edge", reason: "No route" }] });
  expect(text).toMatch(/Unknown.*Could not read `edge`: No route/s);
  expect(text).not.toContain("Routine");
});

test("a remedy's YAML stays in one piece", () => {
  const cause = { ...CAUSE, remedy: 'Pin "name: infra-a" and "helm.releaseName: a".' };
  expect(commentText({ headline: "", plans: [plan("a", { cause })] })).toContain(
    "Pin `name: infra-a` and `helm.releaseName: a`.",
  );
});

test("routine diffs are cut before harmful ones, whole, and the comment says so", () => {
  const parts = times(20, (at) => `part-${at}`);
  const diffs = ["web", "db"].flatMap((key) =>
    parts.map((part) => ({ keys: [key], part, diff: `+${key}\n`.repeat(700) })),
  );
  const plans = [upgrade("web", parts), upgrade("db", parts, { risk: "outage" })];
  const text = commentText({
    headline: "Much",
    plans,
    diffs: [{ keys: ["db"], part: "part-1", diff: "+huge\n".repeat(20_000) }, ...diffs],
  });
  const shown = marked
    .lexer(text)
    .filter(({ type }) => type === "code")
    .map((block) => block.text);
  expect(shown.filter((diff) => diff.startsWith("+db"))).toHaveLength(20);
  expect(shown.map((diff) => diff.split("\n").length)).toEqual(shown.map(() => 700));
  expect(text).toContain(`**Left out to fit in one comment:** ${41 - shown.length} diffs.`);
  expect(text.length).toBeLessThan(COMMENT_LIMIT);
});

test("of thousands of releases, the endangered one is shown, and so is what is not known", () => {
  const plans = [...times(3000, (at) => upgrade(`web-${at}`, ["a"])), plan("prod-1")];
  const text = commentText({ headline: "Much", plans, unread: [{ cluster: "edge", reason: "No route" }] });
  expect(text).toMatch(/Put it back.*PersistentVolumeClaim.*No route.*Left out.* \d+ routine releases/s);
  expect(text.length).toBeLessThan(COMMENT_LIMIT);
});

const PIECES = [
  ..."`~\n\r\t |\\*_[]()<>!#@&$%:/-+=.'\"\0\u2028\u202e\ud83d",
  ...[
    "```",
    "\n```\n",
    "\n~~~\n",
    "\n\n",
    "\n    ",
    "\n/merge\n",
    "\n>>>\n",
    "\n| a |\n| - |\n",
    "\n===\n",
    "1.",
    "[x]",
  ],
  ...["</details>", "<img src=x>", "<!--", COMMENT_MARKER, "[a](https://x.test)", "![a](b)", "\n[a]: b\n", "&#64;"],
  ...[
    "https://x.test",
    "www.x.test",
    "www",
    "a@x.test",
    "@team",
    "#12",
    "GH-12",
    "!12",
    "deadbeef",
    ":tada:",
    "word",
    "😀",
  ],
];
const hostile = fc.oneof(
  { weight: 20, arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join("")) },
  { weight: 3, arbitrary: fc.string({ unit: "binary" }) },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.constantFrom(...PIECES), fc.nat(9000)).map(([piece, count]) => `${piece} `.repeat(count)),
  },
);

/** Each text in it is the next of `texts`. */
function inputOf(texts, releases) {
  let at = 0;
  const next = () => texts[at++ % texts.length];
  const named = () => ({ apiVersion: "v1", kind: next(), namespace: next(), name: next() });
  const plans = times(releases, (key) => ({
    ...plan(next(), { bundle: next(), release: next(), risk: key % 2 ? "outage" : "routine", waiting: next() }),
    cause: { ...CAUSE, text: next(), summary: next(), remedy: next() },
    objects: [{ ...named(), outcome: "deleted", reason: next(), undo: { text: next() } }],
    hooks: [{ ...named(), effect: next(), command: next() }],
    unknowns: [next()],
    notes: [next(), next()],
    upgrade: {
      key: String(key),
      fromChart: next(),
      toChart: next(),
      parts: [{ ...named(), id: "a", group: "hook", change: "changed" }],
      warnings: [{ text: next(), fix: next(), link: next() }],
    },
  }));
  return {
    headline: next(),
    plans: [...plans, { ...plans[0], cluster: next(), notes: [] }],
    diffs: plans.map(({ upgrade: { key } }) => ({ keys: [key], part: "a", diff: next() })),
    installs: [{ cluster: next(), bundle: next() }],
    unread: [{ cluster: next(), reason: next() }],
    unknowns: [next()],
    notes: [next()],
    link: LINK,
  };
}

const OWN_TAGS = /<\/?(h2|h3|p|ul|li|strong|details|summary)>/g;
/** What GitHub and GitLab look for in rendered text that is not code. */
const ACTIVE = /[<>@#!$%~&[\]|`\\*_/]|\w-\d|:\w+:|\b[0-9a-f]{7,}\b|www\.\w/i;

test("whatever charts and clusters say, it is inert, and the comment fits", () => {
  const property = fc.property(
    fc.array(hostile, { minLength: 1, maxLength: 23 }),
    fc.constantFrom(1, 2, 2, 25),
    (texts, releases) => {
      const text = commentText(inputOf(texts, releases));
      expect(text.length).toBeLessThan(COMMENT_LIMIT);
      expect(Buffer.from(text).toString()).toBe(text);
      expect(text).not.toMatch(/^(\/|>>>)|\r/m);

      const html = marked.parse(text, { gfm: true });
      expect(html.endsWith(`\n${COMMENT_MARKER}`)).toBe(true);
      expect(html.split("<h2>")).toHaveLength(2);
      expect(html.split("<details>").length).toBe(html.split("</details>").length);
      expect(html).not.toMatch(/<li>(?:(?!<\/li>).)*<[uo]l/s);
      const outsideCode = html
        .replace(`<a href="${LINK}">Open in Holdfast</a>`, "")
        .replace(COMMENT_MARKER, "")
        .replace(/<pre><code class="language-diff">[^<]*<\/code><\/pre>|<code>[^<]*<\/code>/g, " ")
        .replace(OWN_TAGS, " ")
        .replaceAll("&#39;", "'");
      expect(outsideCode).not.toMatch(ACTIVE);
    },
  );
  fc.assert(property, { seed: 18, numRuns: Number(process.env.COMMENT_RUNS ?? 150) });
});
