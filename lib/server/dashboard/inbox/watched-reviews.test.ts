import { expect, onTestFinished, test, vi } from "vitest";
import { sourceWith } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { planSet } from "@/lib/holds/records";
import { REVIEWS } from "@/lib/holds/reviews";
import { WatchedReviews } from "./watched-reviews";

const REVIEW = { metadata: { name: `review-${"0".repeat(16)}` }, spec: { reposBefore: {} } };
const PLAN = { risk: "routine", objects: [{ outcome: "kept" }, { outcome: "unknown" }], upgrade: { parts: [] } };
const PLANS = planSet(REVIEW.metadata, "", { changes: [{ about: "deletion", plans: [PLAN] }] });

function watching(findPlans) {
  const client = { find: async (type) => (type === REVIEWS ? REVIEW : findPlans()) };
  const reviews = new WatchedReviews({ ...sourceWith(), client }, () => {});
  onTestFinished(() => reviews.close());
  return reviews;
}

test("plans that are stored just after their review are read once, and only what the policy judges is kept", async () => {
  const findPlans = vi.fn().mockResolvedValueOnce(undefined).mockResolvedValue(PLANS);
  const reviews = watching(findPlans);
  await Promise.all([reviews.contentsOf(REVIEW).reading, reviews.contentsOf(REVIEW).reading]);
  const [plan] = reviews.contentsOf(REVIEW).items[0].plans;
  expect([plan.objects, plan.upgrade]).toEqual([[{ outcome: "unknown" }], undefined]);
  expect(findPlans).toHaveBeenCalledTimes(2);
});

test("a read that fails gives its reason, and is tried again later, not at each question", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const reviews = watching(vi.fn().mockRejectedValueOnce(new Error("No etcd")).mockResolvedValue(PLANS));
  await reviews.contentsOf(REVIEW).reading;
  expect(reviews.contentsOf(REVIEW)).toMatchObject({ problem: "No etcd", reading: undefined });
  vi.advanceTimersByTime(11_000);
  await reviews.contentsOf(REVIEW).reading;
  expect(reviews.contentsOf(REVIEW)).toMatchObject({ problem: undefined, items: [{}] });
});
