import { useMutation } from "@tanstack/react-query";
import { CircleAlert, Copy, Download, GitPullRequestArrow } from "lucide-react";
import { useEffect, useState } from "react";
import { newRequestId, posting, request } from "@/components/shell/api/request";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Modal, ModalFooter } from "@/components/ui/modal";
import { count } from "@/components/ui/text/format";
import type { DriftDetail } from "@/lib/server/views/drift";
import type { GitPatch } from "@/lib/server/views/git";
import { ActionButton } from "./action-button";
import { ClusterChecklist, lackingPermission } from "./cluster-checklist";
import { GitPatchView } from "./git-patch-view";

const LACKING = "You lack the permission to take drift into git. An admin can bind the role holdfast-drift-manager.";

interface Asked {
  clusters: string[];
  withoutValues: boolean;
}

/** A patch can be made where nothing can be recorded, so only a lack of permission keeps it away. */
export function TakeIntoGit({ drift }: { drift: DriftDetail }) {
  const isForbidden = drift.actions.takeIntoGit.forbidden.length === drift.clusters.length;
  if (drift.state === "false-alarm") return null;
  return (
    <ActionButton label="Take into git…" icon={GitPullRequestArrow} unavailable={isForbidden ? LACKING : undefined}>
      {(close) => <PatchDialog drift={drift} onClose={close} />}
    </ActionButton>
  );
}

function PatchDialog({ drift, onClose }: { drift: DriftDetail; onClose: () => void }) {
  const whyNot = lackingPermission(drift.actions.takeIntoGit.forbidden);
  const [first] = useState(() => ({ clusters: drift.clusters.filter((it) => !whyNot(it)), withoutValues: false }));
  const [clusters, setClusters] = useState(first.clusters);
  const path = `/drift/${encodeURIComponent(drift.id)}/git-patch`;
  // Not a query, which every change in the fleet would ask again.
  const preview = useMutation({ mutationFn: (asked: Asked) => request<GitPatch>(path, posting(asked)) });
  const { mutate, data, variables: asked = first } = preview;
  useEffect(() => mutate(first), [mutate, first]);
  const isForChosen = asked.clusters.join() === clusters.join();
  const patch = isForChosen ? data : undefined;
  const hasValues = patch?.places.some(({ by }) => by === "values");
  return (
    <Modal
      wide
      title={`Take ${drift.kind} ${drift.name} into git`}
      description="Holdfast finds the patch that makes this change permanent, and renders it as Fleet would. It changes neither git nor a cluster."
      onClose={onClose}
    >
      <div className="space-y-4 px-5 pb-5">
        {drift.clusters.length > 1 && (
          <ClusterChecklist clusters={drift.clusters} chosen={clusters} onChange={setClusters} whyNot={whyNot} />
        )}
        <p role="status" className="text-muted empty:hidden">
          {preview.isPending && "Rendering the bundle. A large chart can take half a minute…"}
        </p>
        {preview.error && isForChosen && (
          <Callout role="alert" tone="danger" icon={CircleAlert} title="The patch could not be made">
            <p>{preview.error.message}</p>
          </Callout>
        )}
        {patch && <GitPatchView patch={patch} clusterCount={clusters.length} />}
        {patch && (hasValues || asked.withoutValues) && (
          <Button onClick={() => mutate({ clusters, withoutValues: !asked.withoutValues })}>
            {asked.withoutValues ? "Use Helm values where they do it" : "Use an overlay instead of Helm values"}
          </Button>
        )}
      </div>
      {patch?.download ? (
        <Taking
          path={path}
          asked={asked}
          file={patch.download}
          unrecordable={drift.actions.unrecordable}
          onClose={onClose}
        />
      ) : (
        <ModalFooter>
          <Button onClick={onClose}>Close</Button>
          {!patch && (
            <Button
              variant="primary"
              disabled={preview.isPending || !clusters.length}
              onClick={() => mutate({ ...asked, clusters })}
            >
              Make the patch for {count(clusters.length, "cluster")}
            </Button>
          )}
        </ModalFooter>
      )}
    </Modal>
  );
}

type File = NonNullable<GitPatch["download"]>;

async function copy({ text }: File) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    throw new Error("The browser refused to copy. Try again, or download the patch.");
  }
  return "Copied";
}

async function download({ name, text }: File) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return "Downloaded";
}

interface TakingProps {
  path: string;
  asked: Asked;
  file: File;
  unrecordable?: string;
  onClose: () => void;
}

/** The record comes first. One patch gets one record, however often it is copied. */
function Taking({ path, asked, file, unrecordable, onClose }: TakingProps) {
  const [requestId] = useState(newRequestId);
  const [isRecorded, setRecorded] = useState(false);
  const taking = useMutation({
    async mutationFn(give: (file: File) => Promise<string>) {
      if (!unrecordable && !isRecorded) {
        await request(`${path}/taken`, posting({ ...asked, digest: file.digest, requestId }));
        setRecorded(true);
      }
      return give(file);
    },
  });
  const recording = unrecordable
    ? `No record of this can be kept. ${unrecordable}`
    : "Taking the patch is recorded in the audit log.";
  return (
    <ModalFooter>
      <p role="status" className={`basis-full text-xs ${taking.error ? "text-danger" : "text-muted"}`}>
        {taking.error?.message ??
          (taking.data
            ? `${taking.data}${isRecorded ? ", and recorded in the audit log" : ", with no record"}.`
            : recording)}
      </p>
      <Button onClick={onClose}>Close</Button>
      <Button disabled={taking.isPending} onClick={() => taking.mutate(download)}>
        <Download /> Download
      </Button>
      <Button variant="primary" disabled={taking.isPending} onClick={() => taking.mutate(copy)}>
        <Copy /> Copy the patch
      </Button>
    </ModalFooter>
  );
}
