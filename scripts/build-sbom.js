import { execSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

/**
 * Writes the libraries that the build ships, in CycloneDX. They are bundled, so that the package installs with no
 * network, and `npm audit --omit=dev` therefore sees none of them.
 */

const SHIPPED_SOURCE = ["app", "components", "lib", "sandbox"];
/** Next.js loads this for the pages, which do not import it. */
const IMPLIED = ["react-dom"];

const source = SHIPPED_SOURCE.flatMap((root) => readdirSync(root, { recursive: true }).map((name) => `${root}/${name}`))
  .filter((file) => /\.tsx?$/.test(file) && !/\.(test|fixture)\.ts$/.test(file))
  .map((file) => readFileSync(file, "utf8"))
  .join("\n");
const imports = source.matchAll(/(?:from |import |import\()"((?:@[\w.-]+\/)?[\w.-]+)/g);
const imported = new Set([...IMPLIED, ...[...imports].map(([, name]) => name)]);

const sbom = JSON.parse(execSync("npm sbom --sbom-format cyclonedx --package-lock-only", { maxBuffer: 2 ** 26 }));
const root = sbom.metadata.component["bom-ref"];
const needs = new Map(sbom.dependencies.map(({ ref, dependsOn }) => [ref, dependsOn]));
const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const nameOf = (ref) => ref.slice(0, ref.lastIndexOf("@"));

/** The build leaves out what is optional: native code, and peers such as Next's on Playwright. */
function isOptional(ref, of) {
  const { optionalDependencies = {}, peerDependenciesMeta = {} } = packages[`node_modules/${nameOf(of)}`] ?? {};
  return nameOf(ref) in optionalDependencies || peerDependenciesMeta[nameOf(ref)]?.optional;
}

const direct = needs.get(root).filter((ref) => imported.has(nameOf(ref)));
const shipped = new Set(direct);
for (const ref of shipped) for (const next of needs.get(ref) ?? []) if (!isOptional(next, ref)) shipped.add(next);

sbom.metadata.component.name = nameOf(root);
sbom.components = sbom.components
  .filter((component) => shipped.has(component["bom-ref"]))
  // npm marks each as a tool for development, which scanners would skip.
  .map(({ properties: _, ...component }) => ({ ...component, scope: "required" }));
sbom.dependencies = [
  { ref: root, dependsOn: direct },
  ...[...shipped].map((ref) => ({ ref, dependsOn: (needs.get(ref) ?? []).filter((next) => shipped.has(next)) })),
];
writeFileSync("dist/sbom.cdx.json", `${JSON.stringify(sbom, null, 2)}\n`);
