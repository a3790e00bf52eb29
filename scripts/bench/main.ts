import { parseArgs } from "node:util";
import { benchSnapshot } from "./from-snapshot";
import { benchLive } from "./live";
import { benchMatrix } from "./matrix";

/** The figures of docs/development/speed.md. `--only snapshot`, `--only matrix` or `--only live` runs one part. */
const { values } = parseArgs({
  options: {
    only: { type: "string" },
    clusters: { type: "string", default: "500" },
    "share-cores": { type: "boolean", default: false },
  },
});
const clusters = Number(values.clusters);

const runs = (part: string) => (values.only ?? part) === part;

if (runs("snapshot")) for (const size of [0.4 * clusters, 4 * clusters]) await benchSnapshot(size);
if (runs("matrix")) await benchMatrix(4 * clusters);
if (runs("live")) await benchLive({ clusters, sharesCores: values["share-cores"] });
