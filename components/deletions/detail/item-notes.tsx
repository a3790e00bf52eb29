import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { isInReview } from "@/components/ui/status/item-looks";
import { sentence } from "@/components/ui/text/format";
import { Clock } from "@/components/ui/time";
import { groupBy } from "@/lib/base/collections";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { nameItems } from "../decision/coverage";

/** Such as that the bundle is paused. Messages that differ are only in their rows. */
export function SharedMessage({ items }: { items: DeletionItem[] }) {
  const message = items[0]?.message;
  if (!message || items.some((item) => item.message !== message)) return null;
  const willGo = items.every(({ state, deferral }) => deferral && (state === "frozen" || state === "queued"));
  return (
    <p className="max-w-3xl font-medium wrap-anywhere">
      {sentence(message)} {willGo && "It goes by itself once nothing keeps it waiting."}
    </p>
  );
}

export function FromReviews({ items }: { items: DeletionItem[] }) {
  return [...groupBy(items, ({ review }) => review)].map(
    ([review, group]) =>
      review && (
        <p key={review} className="max-w-3xl wrap-anywhere">
          The change to {nameItems(group)} has matched an approval from before the merge.{" "}
          <Link className="link" href={urls.review(review)}>
            Open the review
          </Link>
        </p>
      ),
  );
}

/** Of the deletion or upgrade that has matched an item of a review. It becomes a receipt. */
export function matchUrl({ ahead, plans }: DeletionItem) {
  const isUpgrade = plans.some(({ action, upgrade }) => action === "upgrade" || upgrade);
  return ahead?.page && (isUpgrade ? urls.upgrade : urls.deletion)(ahead.page);
}

/** What an item waits for besides a decision, and how long its approval ahead lasts. */
export function Timing({ item }: { item: DeletionItem }) {
  const { deferral, message, ahead } = item;
  const match = isInReview(item) && matchUrl(item);
  return (
    <>
      {deferral && deferral.text !== message && <p>Even with an approval, it waits. {sentence(deferral.text)}</p>}
      {ahead && !isInReview(item) && <p>Fleet has not offered it this version yet. You can decide it with the rest.</p>}
      {ahead?.until && ahead.approval === "approved" && !match && (
        <p>
          The approval lasts until <Clock at={ahead.until} />.
        </p>
      )}
      {match && (
        <Link className="link" href={match}>
          {ahead?.approval === "used" ? "See the receipt" : "See the change that has matched it"}
        </Link>
      )}
    </>
  );
}
