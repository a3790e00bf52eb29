import assert from "node:assert";
import { gzipSync } from "node:zlib";
import { FetchError } from "@/lib/render/fetch/limits";
import { bundleFiles, unpack } from "@/lib/render/fetch/unpack";
import { Unpacker } from "@/lib/render/files";
import { LIMITS, RenderFailure } from "@/lib/render/limits";
import { gzipBomb } from "../blow-ups";
import { pick, type Recipe } from "../recipe";
import { damaged } from "../spoil";
import { orRefusal, SECRET, type Target } from "../target";
import { tarOf } from "./tar";

const FILES: [string, string][] = [
  ["shop/Chart.yaml", "name: shop\nversion: 1.0.0\n"],
  ["shop/.fleetignore", "# notes\n*.md\ntests/*\n[a-c]?.txt\n"],
  ["shop/values.yaml", `password: ${SECRET}\n`.repeat(40)],
  ["shop/templates/claim.yaml", "kind: PersistentVolumeClaim\n"],
];

interface Input {
  tgz: Buffer;
  /** Set when it must give exactly these files, or be refused. */
  holds?: [string, string][];
}

const ignoring = (rules: Buffer | string, name = "a.yaml") => ({
  tgz: gzipSync(
    tarOf([
      ["shop/.fleetignore", rules],
      [`shop/${name}`, ""],
    ]),
  ),
});

const LAYERS: ((steps: Recipe["damage"]) => Input)[] = [
  (steps) => ({ tgz: damaged(gzipSync(tarOf(FILES)), steps), holds: FILES }),
  (steps) => ({ tgz: gzipSync(damaged(tarOf(FILES), steps)) }),
  (steps) => ignoring(damaged(FILES[1][1], steps)),
];

/** A tar has no checksum for a file's content, but none of its files may come out shorter than its header says. */
function checkFiles(files: Map<string, Buffer>, { holds }: Input) {
  assert(![...files.keys()].some((path) => /^\/|(^|\/)\.\.(\/|$)/.test(path)), "A path leads out");
  const read = [...files.values()].map(String);
  if (holds)
    assert.deepEqual(
      read,
      holds.map(([, content]) => content),
      "Damage goes unnoticed",
    );
  const values = [...files].find(([path]) => path.endsWith("/values.yaml"))?.[1];
  assert(!values || values.length === FILES[2][1].length, "A file is cut short");
}

/** Both readers of a .tgz: that of a downloaded chart, and that of a subchart in a bundle. */
export const archive: Target<Input> = {
  make: ({ layer, edits, damage }) => pick(LAYERS, layer)([...edits, ...damage]),
  async check(input) {
    const chart = new Map([["charts/shop.tgz", input.tgz]]);
    const subchart = await orRefusal(RenderFailure, () => new Unpacker(LIMITS).withSubcharts(chart));
    if (!(subchart instanceof RenderFailure)) checkFiles(subchart, input);
    const files = await orRefusal(FetchError, () => unpack(input.tgz));
    if (files instanceof FetchError) return "refused";
    checkFiles(files, input);
    return (await orRefusal(FetchError, () => bundleFiles(files, "chart"))) instanceof FetchError
      ? "refused"
      : "unpacked";
  },
  blowUps: {
    "gzip bomb": () => ({ tgz: gzipBomb() }),
    "gzip bomb in a gzip": () => ({ tgz: gzipSync(gzipBomb()) }),
    "paths that lead out": () => ({
      tgz: gzipSync(
        tarOf([
          ["../../a", ""],
          ["/b", ""],
          ["__proto__/c", ""],
        ]),
      ),
    }),
    "ignore rule that backtracks": () => ignoring(`${"*a".repeat(30)}*b`, "a".repeat(90)),
    "long ignore rule": () => ignoring("[a".repeat(50_000)),
  },
  slowBlowUps: {
    "too many files": () => ({ tgz: gzipSync(tarOf(Array.from({ length: 100_000 }, (_, n) => [`shop/${n}`, ""]))) }),
    "millions of ignore rules": () => ignoring("*a\n".repeat(5_000_000)),
  },
};
