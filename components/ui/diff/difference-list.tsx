import { TELLING_VERDICTS } from "@/lib/drift/constants";
import type { Comparison, DifferenceVerdict, ShownDifference } from "@/lib/drift/types";
import { Badge } from "../badge";
import { CappedList } from "../capped-list";
import { Paths } from "../paths";
import { formatClock, formatNumber, sentence } from "../text/format";
import { type DiffPosition, isSamePlace } from "./stops";
import { countOf, inListOrder, isNoise, NOISE_VERDICTS, VERDICT_LOOKS } from "./verdicts";

export interface Wording {
  /** A word or two for each side. */
  sides: [left: string, right: string];
  /** Set where a program can have made a change, so that its absence is said too. */
  authors?: boolean;
  /** Set where a value that the right side lacks may be there all the same. */
  rightUnknown?: boolean;
}

interface Props extends Wording {
  comparison: Comparison;
  noise: boolean;
  chosen?: DiffPosition;
  onChoose: (place: DiffPosition) => void;
}

const OTHER_NOISE = NOISE_VERDICTS.filter((verdict) => verdict !== "injected");

function withoutDifferences({ comparison: { left, right }, rightUnknown }: Props) {
  if (rightUnknown) return "The two sides could not be compared in full.";
  return left && right ? "No difference that counts." : "One side is absent, so no single fields are listed.";
}

export function DifferenceList(props: Props) {
  const { comparison, noise } = props;
  return (
    <>
      <Group {...props} title="Differences" verdicts={TELLING_VERDICTS} />
      {countOf(comparison, TELLING_VERDICTS) === 0 && (
        <p className="border-b px-4 py-3 text-muted">{withoutDifferences(props)}</p>
      )}
      <Group {...props} title="Injected by Rancher" verdicts={["injected"]} />
      {noise && <Group {...props} title="Noise" verdicts={OTHER_NOISE} />}
    </>
  );
}

function Group({ title, verdicts, ...props }: Props & { title: string; verdicts: readonly DifferenceVerdict[] }) {
  const total = countOf(props.comparison, verdicts);
  if (total === 0) return null;
  const listed = inListOrder(props.comparison.differences).filter(({ verdict }) => verdicts.includes(verdict));
  return (
    <section aria-label={title}>
      <h2 className="caption border-b bg-sunken px-4 py-1.5 leading-5">
        {title} ({formatNumber(total)})
      </h2>
      <CappedList
        values={listed.map((difference, index) => ({ difference, index }))}
        most={30}
        className="*:relative *:border-b *:px-4 *:py-2.5"
      >
        {({ difference, index }) => <Item key={index} difference={difference} {...props} />}
      </CappedList>
      {listed.length < total && (
        <p className="border-b px-4 py-2 text-muted">{formatNumber(total - listed.length)} more are not listed.</p>
      )}
    </section>
  );
}

/** Scrolls the list alone: `scrollIntoView` would move the page too. */
function keepInView(item: HTMLLIElement | null) {
  const list = item?.offsetParent;
  if (!item || !list) return;
  list.scrollTop = Math.min(
    item.offsetTop,
    Math.max(list.scrollTop, item.offsetTop + item.offsetHeight - list.clientHeight),
  );
}

/** An object that only one side has. */
const isOneSided = ({ path, desired, live }: ShownDifference) => !path && (desired === undefined || live === undefined);

function Words(difference: ShownDifference) {
  const { path, place, change } = difference;
  return (
    <>
      <span className="font-semibold">{path ? <Paths text={place} /> : "The whole object"}</span>
      {path && !isNoise(difference) && `: ${change}`}
    </>
  );
}

function Item({ difference, sides, authors, rightUnknown, chosen, onChoose }: Props & { difference: ShownDifference }) {
  const { path, verdict, reason, leftLine, rightLine, by } = difference;
  const isShown = Boolean(leftLine ?? rightLine);
  const isChosen = isShown && isSamePlace(difference, chosen);
  const name = <Words {...difference} />;
  const nameClass = "block text-left leading-5";
  return (
    <li
      ref={isChosen ? keepInView : undefined}
      aria-current={isChosen}
      className="space-y-1 wrap-anywhere has-[button:hover]:bg-sunken/60 aria-[current=true]:shadow-[inset_3px_0_var(--blue)]"
    >
      {isShown ? (
        <button
          type="button"
          title={path ? `Show its line. As a JSON pointer: ${path}` : "Show its line"}
          className={`${nameClass} after:absolute after:inset-0`}
          onClick={() => onChoose({ leftLine, rightLine })}
        >
          {name}
        </button>
      ) : (
        <p title={path} className={nameClass}>
          {name}
        </p>
      )}
      <dl className="grid grid-cols-[fit-content(6rem)_minmax(0,1fr)] items-baseline gap-x-2 gap-y-0.5 text-xs">
        <Previews {...{ difference, sides, rightUnknown }} />
        {(by || (authors && !isNoise(difference))) && (
          <>
            <dt className="text-muted">By</dt>
            <dd>
              <span className={by ? "font-medium" : "text-muted"}>{by?.manager ?? "unknown"}</span>
              {by?.at && `, at or before ${formatClock(by.at, Date.now())}`}
            </dd>
          </>
        )}
      </dl>
      <p className="text-xs leading-5 text-muted">
        {!(isOneSided(difference) && verdict === "drift") && <Badge {...VERDICT_LOOKS[verdict]} />} {sentence(reason)}
      </p>
    </li>
  );
}

function Previews({ difference, sides, rightUnknown }: Wording & { difference: ShownDifference }) {
  // The diff has all of such an object, and a line of its JSON would tell nothing more.
  const shown = (value?: string) => (isOneSided(difference) ? value && "present" : value);
  const absent = isOneSided(difference) ? "absent" : "not set";
  return (
    <>
      <Preview side={sides[0]} value={shown(difference.desired)} absent={absent} />
      <Preview side={sides[1]} value={shown(difference.live)} absent={rightUnknown ? "unknown" : absent} />
    </>
  );
}

function Preview({ side, value, absent }: { side: string; value?: string; absent: string }) {
  return (
    <>
      <dt className="text-muted">{side}</dt>
      <dd className={value === undefined ? "text-muted" : "font-mono"}>{value ?? absent}</dd>
    </>
  );
}
