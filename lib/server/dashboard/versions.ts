import { versionReport, versionsOf } from "@/lib/analysis/forecast/version-report";
import { InputError } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { HttpError } from "../http-error";
import { PRODUCTS } from "../views/constants";
import type { VersionReport, Versions } from "../views/upgrades";
import { versionMarkdown } from "./versions-markdown";

/** The API of the page for a new version of Fleet or Rancher. It only reads. */
export class NewVersions {
  constructor(private readonly source: Source) {}

  list(): Versions {
    return versionsOf(this.source);
  }

  async report(query: URLSearchParams): Promise<VersionReport> {
    const targets = PRODUCTS.flatMap((product) => query.getAll(product).map((version) => ({ product, version })));
    const [target] = targets;
    if (!target || targets.length > 1) throw new HttpError(400, "Name one version, as rancher=V or as fleet=V.");
    return versionReport(this.source, target).catch((error) => {
      throw error instanceof InputError ? new HttpError(400, error.message) : error;
    });
  }

  /** The report as JSON, or with `format=markdown` as a file to download. */
  async reportAs(query: URLSearchParams): Promise<VersionReport | Response> {
    const report = await this.report(query);
    if (query.get("format") !== "markdown") return report;
    const target = report.rancher ? `rancher-${report.rancher.to}` : `fleet-${report.fleet.to}`;
    return new Response(versionMarkdown(report), {
      headers: {
        "content-type": "text/markdown; charset=utf-8",
        "content-disposition": `attachment; filename="upgrade-to-${target}.md"`,
        "cache-control": "no-store",
      },
    });
  }
}
