import { Camera, CloudOff, Info, KeyRound, ShieldAlert, ShieldOff } from "lucide-react";
import { FreezeBanner } from "@/components/policy/freezes/freeze-banner";
import { PolicyBanners } from "@/components/policy/policy-banners";
import { Strip } from "@/components/ui/strip";
import { Time } from "@/components/ui/time";
import type { Status } from "@/lib/server/views/fleet";
import { HowToSignIn } from "./access/how-to-sign-in";
import { useFreshness } from "./api/live-updates";
import { useStatus } from "./api/queries";

export function Banners() {
  const status = useStatus().data;
  return (
    <>
      <FreshnessBanner />
      {status && <GateBanner status={status} />}
      {status && status.gate.state !== "absent" && <PolicyBanners />}
      {status && <FreezeBanner {...status} />}
      {status?.mode === "snapshot" && (
        <Strip pageWide tone="info" icon={Camera} title="Read-only snapshot.">
          This is the state saved in {status.source}. Nothing can be decided here.
        </Strip>
      )}
      {status?.notice && (
        <Strip pageWide tone="neutral" icon={Info}>
          <Notice text={status.notice} />
        </Strip>
      )}
    </>
  );
}

/** A notice may end in a link to another dashboard on this machine, written as in Markdown. */
function Notice({ text }: { text: string }) {
  const [, before, label, url] = /^(.*)\[(.+)\]\((http:\/\/127\.0\.0\.1:\d+\/\S*)\)$/s.exec(text) ?? [];
  if (!url) return text;
  return (
    <>
      {before}
      <a className="link font-medium" href={url}>
        {label}
      </a>
    </>
  );
}

function FreshnessBanner() {
  const { state, since, message } = useFreshness();
  const alert = { pageWide: true, role: "alert" } as const;
  switch (state) {
    case "signed-out":
      return (
        <Strip {...alert} tone="danger" icon={KeyRound} title="This browser is signed out.">
          <HowToSignIn />
        </Strip>
      );
    case "failed":
      return (
        <Strip {...alert} tone="danger" icon={CloudOff} title="The fleet could not be read.">
          {message}
        </Strip>
      );
    case "stale":
      return (
        <Strip {...alert} tone="warning" icon={CloudOff} title="This page may be out of date.">
          {since && (
            <>
              It was last live <Time at={since} />.{" "}
            </>
          )}
          {message}
        </Strip>
      );
    default:
      return null;
  }
}

function GateBanner({ status: { gate } }: { status: Status }) {
  switch (gate.state) {
    case "absent":
      return (
        <Strip pageWide tone="warning" icon={ShieldOff} title="Nothing is being held.">
          The gate is not installed, so Fleet deletes without asking. To set it up, install Holdfast's Helm chart, or
          run <code className="font-mono text-xs">holdfast gate install</code>.
        </Strip>
      );
    case "down":
      return (
        <Strip pageWide tone="danger" icon={ShieldAlert} title="The gate is down.">
          Deletions are still refused, but decisions wait until it is back. {gate.detail}
        </Strip>
      );
    case "unknown":
      return (
        <Strip pageWide tone="unknown" icon={ShieldAlert} title="It is unknown whether deletions are being held.">
          {gate.detail}
        </Strip>
      );
    default:
      return null;
  }
}
