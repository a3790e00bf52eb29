import { parseArgs } from "node:util";
import { benchSnapshot } from "./from-snapshot";
import { benchLive } from "./live";

/** The figures of docs/development/speed.md. `--only snapshot` or `--only live` runs one half. */
const { values } = parseArgs({
  options: {
    only: { type: "string" },
    clusters: { type: "string", default: "500" },
    "share-cores": { type: "boolean", default: false },
  },
});
const clusters = Number(values.clusters);

if (values.only !== "live") for (const size of [0.4 * clusters, 4 * clusters]) await benchSnapshot(size);
if (values.only !== "snapshot") await benchLive({ clusters, sharesCores: values["share-cores"] });
