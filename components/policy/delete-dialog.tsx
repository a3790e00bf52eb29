import { type SubmitEvent, useState } from "react";
import { Button } from "@/components/ui/button";
import { Modal, ModalFooter } from "@/components/ui/modal";
import { TextField } from "@/components/ui/text-field";
import { LONGEST_REASON } from "@/lib/server/views/constants";
import type { Editable } from "./editing";
import type { PolicyKind } from "./policy-kind";
import { PreviewResult } from "./preview";
import { usePreview, useWrite } from "./queries";
import { WriteFailure } from "./write-failure";

interface Props<Preview> {
  kind: PolicyKind<Preview>;
  /** As it was when the dialog opened. */
  policy: Editable;
  hasEdits: boolean;
  onDeleted: () => void;
  onClose: () => void;
}

export function DeleteDialog<Preview>({ kind, policy, hasEdits, onDeleted, onClose }: Props<Preview>) {
  const [reason, setReason] = useState("");
  const address = kind.addressOf(policy);
  const metadata = { name: "name" in address ? address.name : "default" };
  // A policy that says nothing has the effect of none.
  const text = JSON.stringify({ apiVersion: "holdfast.internal/v1alpha1", kind: kind.kind, metadata });
  const preview = usePreview<Preview>(kind.url, { ...address, text }, "");
  const deletion = useWrite(`${kind.url}/delete`);
  const isReady = reason.trim() !== "" && !deletion.isPending && Boolean(preview.data ?? preview.error);

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (isReady) deletion.send({ ...address, revision: policy.revision, reason }, onDeleted);
  };

  return (
    <Modal
      wide
      title={`Delete ${kind.titleOf(policy)}?`}
      description={`${kind.afterDeletion}${hasEdits ? " Your edits are dropped too." : ""}`}
      onClose={() => deletion.isPending || onClose()}
    >
      <form onSubmit={submit}>
        <div className="space-y-3 px-5 pb-5">
          <h3 className="caption">What then applies</h3>
          <PreviewResult query={preview}>{(data) => kind.renderPreview(data, false)}</PreviewResult>
          <TextField
            label="Reason for deleting it"
            required
            maxLength={LONGEST_REASON}
            value={reason}
            onChange={setReason}
          />
          <WriteFailure error={deletion.error} verb="deleted" />
        </div>
        <ModalFooter>
          <Button disabled={deletion.isPending} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant="danger" disabled={!isReady}>
            Delete the policy
          </Button>
        </ModalFooter>
      </form>
    </Modal>
  );
}
