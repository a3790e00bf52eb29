import { Snowflake } from "lucide-react";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { Strip } from "@/components/ui/strip";
import { userName } from "@/components/ui/text/format";
import { Clock } from "@/components/ui/time";
import { unique } from "@/lib/base/collections";
import type { Status } from "@/lib/server/views/fleet";
import type { FreezeView } from "@/lib/server/views/timing";

export const ONLY_DELETIONS = "The gate does not hold upgrades, so only deletions wait.";

const MOST_NAMED = 2;
/** A reason can have 2,000 characters, and this is on every page. */
const LONGEST_QUOTE = 120;

const scopeOf = ({ covers, workspace }: FreezeView) => `${covers} in ${workspace}`;

function One({ freeze }: { freeze: FreezeView }) {
  const { name, by = "", reason = "", until } = freeze;
  const quote = reason.length > LONGEST_QUOTE ? `${reason.slice(0, LONGEST_QUOTE)}…` : reason;
  return (
    <>
      Changes to {scopeOf(freeze)} wait until <Clock at={until} />.{" "}
      {name ? `It is the policy's freeze “${name}”.` : `${userName(by)} said: “${quote}”`}
    </>
  );
}

function Several({ freezes }: { freezes: FreezeView[] }) {
  const scopes = unique(freezes.map(scopeOf));
  const [last = ""] = freezes
    .map(({ until }) => until)
    .sort()
    .reverse();
  return (
    <>
      They cover {scopes.slice(0, MOST_NAMED).join("; ")}
      {scopes.length > MOST_NAMED && "; and more"}. The last ends at <Clock at={last} />.
    </>
  );
}

export function FreezeBanner({ freezes, gate }: Pick<Status, "freezes" | "gate">) {
  const [first] = freezes;
  if (!first) return null;
  const isOne = freezes.length === 1;
  return (
    <Strip
      pageWide
      tone="info"
      icon={Snowflake}
      title={isOne ? "A freeze is in force." : `${freezes.length} freezes are in force.`}
    >
      {isOne ? <One freeze={first} /> : <Several freezes={freezes} />} {!gate.upgrades && `${ONLY_DELETIONS} `}
      <Link className="link font-medium" href={urls.policy({ workspace: first.workspace })}>
        See the freezes
      </Link>
    </Strip>
  );
}
