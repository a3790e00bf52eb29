import { Download, Save, Trash2 } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useId, useState } from "react";
import { Button, buttonClass } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Loading } from "@/components/ui/list/loading";
import { Panel } from "@/components/ui/panel";
import { TextField } from "@/components/ui/text-field";
import { LONGEST_REASON } from "@/lib/server/views/constants";
import { DeleteDialog } from "./delete-dialog";
import type { Editable } from "./editing";
import { Outdated } from "./outdated";
import { PreviewResult } from "./preview";
import { type AskBeforeDropping, useDropQuestion } from "./use-drop-question";
import { type EditorSetup, useEditor } from "./use-editor";
import { WriteFailure } from "./write-failure";

const YamlEditor = dynamic(() => import("@/components/ui/diff/yaml-editor").then(({ YamlEditor }) => YamlEditor), {
  ssr: false,
  loading: () => <Loading what="the editor" />,
});

const fileOf = (text: string) =>
  `data:application/yaml,${encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\uFFFD"))}`;

interface Props<Preview> extends EditorSetup<Preview> {
  /** The controls that choose another policy. */
  renderChoice: (openId: string, ask: AskBeforeDropping) => ReactNode;
}

export function PolicyEditor<Preview>({ renderChoice, ...setup }: Props<Preview>) {
  const { kind } = setup;
  const [deleted, setDeleted] = useState<Editable>();
  const onSaved = (id: string) => {
    setDeleted(undefined);
    setup.onSaved(id);
  };
  const editor = useEditor({ ...setup, onSaved });
  const { opened, text, loads, isEdited, change, obstacle, preview, reason, setReason, reload, submit } = editor;
  const { ask, question } = useDropQuestion(isEdited, reload);
  const [toDelete, setToDelete] = useState<Editable>();
  const hint = useId();

  const onDeleted = () => {
    setDeleted(toDelete);
    setToDelete(undefined);
    reload();
  };

  return (
    <>
      {renderChoice(opened.id, ask)}
      {deleted && (
        <Callout role="status" tone="neutral" icon={Trash2} title={`You deleted ${kind.titleOf(deleted)}.`} />
      )}
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-2">
        <Panel title={kind.titleOf(opened)} aside={!opened.revision && kind.whenAbsent}>
          <form className="space-y-3 p-4" onSubmit={submit}>
            {change && <Outdated change={change} onReload={reload} onKeep={editor.keepAsNew} />}
            <YamlEditor key={loads} label="The policy" initial={text} onChange={editor.setText} />
            <TextField
              label="Reason for the change"
              required
              maxLength={LONGEST_REASON}
              value={reason}
              onChange={setReason}
            />
            <div className="flex flex-wrap items-center gap-2">
              <Button type="submit" variant="primary" disabled={Boolean(obstacle)} aria-describedby={hint}>
                <Save /> {kind.saveLabel}
              </Button>
              <a className={buttonClass("secondary")} download={kind.fileName} href={fileOf(text)}>
                <Download /> Download for git
              </a>
              {opened.revision && (
                <Button disabled={!editor.canDelete} aria-describedby={hint} onClick={() => setToDelete(opened)}>
                  <Trash2 /> Delete…
                </Button>
              )}
            </div>
            <p id={hint} role="status" className="min-h-5 text-muted">
              {obstacle}
            </p>
            <WriteFailure error={editor.failure} verb="saved" />
          </form>
        </Panel>
        <Panel title={kind.previewTitle} aside={kind.previewAside}>
          <div className="space-y-3 p-4">
            <PreviewResult query={preview}>{(data) => kind.renderPreview(data, editor.isStored)}</PreviewResult>
          </div>
        </Panel>
      </div>
      {question}
      {toDelete && (
        <DeleteDialog
          kind={kind}
          policy={toDelete}
          hasEdits={isEdited}
          onDeleted={onDeleted}
          onClose={() => setToDelete(undefined)}
        />
      )}
    </>
  );
}
