import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { compareUnder } from "../rules/apply";
import { compareObjects } from "./compare";

// Pairs from the tests of Argo CD, Fleet and Flux, with the verdict that each test asserts.
// They are not part of this project. docs/development/testing.md describes the folder.
const CORPUS = process.env.DRIFT_CORPUS;
const read = (file) => parse(readFileSync(`${CORPUS}/${file}`, "utf8"));

describe.skipIf(!CORPUS)("the corpus of other detectors' cases", () => {
  test.each(CORPUS ? read("cases.json") : [{ id: "absent" }])("$id", (pair) => {
    const { desiredFile, liveFile, fieldManager, comparePatches = [], expectedDrift } = pair;
    const found = compareUnder(comparePatches, read(desiredFile), read(liveFile), (desired, live) =>
      compareObjects(desired, live, { fieldManager }),
    );
    expect(found.filter(({ verdict }) => verdict === "unknown")).toEqual([]);
    expect(found.some(({ verdict }) => verdict === "drift")).toBe(expectedDrift);
  });
});
