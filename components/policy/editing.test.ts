import { expect, test } from "vitest";
import { afterSave, asNewPolicy, changeSince, following, hasEdits, opening } from "./editing";

const [first, second] = ["1", "2"].map((revision) => ({ id: "a", text: `text ${revision}`, revision }));
const other = { id: "b", text: "other", revision: "9" };
const edited = { ...opening(first), text: "mine" };

test("with no edits, the editor shows what is stored now", () => {
  expect(following(opening(first), [second], second)).toEqual({ opened: second, text: "text 2", loads: 2 });
  expect(following(opening(first), [other], other).opened).toBe(other);
});

test.each([
  [[first], undefined],
  [[second], "changed"],
  [[{ id: "a", text: "defaults" }], "deleted"],
  [[other], "deleted"],
])("edits and their revision outlast the list becoming %j", (policies, change) => {
  expect(following(edited, policies, policies[0])).toBe(edited);
  expect(changeSince(edited, policies)).toBe(change);
});

test("a deleted policy is made again only on request", () => {
  const anew = following(asNewPolicy(edited), [other], other);
  expect([anew.text, anew.opened.id, anew.opened.revision]).toEqual(["mine", "a", undefined]);
  expect([hasEdits(anew), changeSince(anew, [other])]).toEqual([true, undefined]);
});

test("a list that is behind a save does not bring the old text back, and a later deletion is still seen", () => {
  const none = { id: "a", text: "defaults" };
  const saved = afterSave({ ...opening(none), text: "mine" }, { ...first, text: "mine" });
  expect(following(saved, [none], none)).toBe(saved);
  expect([hasEdits(saved), changeSince(saved, [none])]).toEqual([false, undefined]);
  const caughtUp = following(saved, [first], first);
  expect([caughtUp.text, following(caughtUp, [none], none).text]).toEqual(["mine", "defaults"]);
});
