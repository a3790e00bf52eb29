import { ClipboardPaste, Upload } from "lucide-react";
import { useState } from "react";
import { useEditableRows, useReadEditable } from "@/components/shell/api/upgrade-queries";
import { Button } from "@/components/ui/button";
import { FileButton } from "@/components/ui/file-button";
import { ListView } from "@/components/ui/list/list-view";
import { Panel } from "@/components/ui/panel";
import { Scroller } from "@/components/ui/scroller";
import { formatBytes, formatNumber } from "@/components/ui/text/format";
import { TextField } from "@/components/ui/text-field";
import { TwoLines } from "@/components/ui/two-lines";
import { textOfUpload } from "@/lib/base/file-text";
import { LARGEST_MIB } from "@/lib/server/views/constants";
import type { EditableRow } from "@/lib/server/views/upgrades";
import { nextPasteTitle, type WhatIfEntry } from "./trials";

const LARGEST_FILE = LARGEST_MIB.text * 2 ** 20;

const titleOf = ({ kind, namespace, name }: EditableRow) => `${kind} ${namespace}/${name}`;

export function AddTrial({ trials, onAdd }: { trials: WhatIfEntry[]; onAdd: (trial: WhatIfEntry) => void }) {
  const [search, setSearch] = useState("");
  const [problem, setProblem] = useState<string>();
  const query = useEditableRows(search);
  const read = useReadEditable();

  const add = (trial: WhatIfEntry) => {
    setProblem(undefined);
    onAdd(trial);
  };
  const addOnceRead = (trial: Omit<WhatIfEntry, "text">, reading: Promise<string>) =>
    reading.then(
      (text) => add({ ...trial, text }),
      (error: Error) => setProblem(`${trial.title} could not be read. ${error.message}`),
    );
  const addObject = (row: EditableRow, action: "edit" | "delete") => {
    const trial = { id: row.id, action, title: titleOf(row) };
    if (action === "delete") return add({ ...trial, text: "" });
    addOnceRead(
      trial,
      read.mutateAsync(row.id).then(({ text }) => text),
    );
  };
  const addFile = (file: File) => {
    if (file.size > LARGEST_FILE) return setProblem(`${file.name} is larger than ${formatBytes(LARGEST_FILE)}.`);
    addOnceRead({ id: `file ${file.name}`, action: "file", title: file.name }, textOfUpload(file));
  };
  const addPaste = () => {
    const title = nextPasteTitle(trials);
    add({ id: title, action: "paste", title, text: "" });
  };
  const objectButton = (row: EditableRow, action: "edit" | "delete", label: string) => (
    <Button
      className="min-h-7! px-2! text-xs"
      aria-label={`${label} ${titleOf(row)}`}
      disabled={trials.some((trial) => trial.id === row.id && trial.action === action)}
      onClick={() => addObject(row, action)}
    >
      {label}
    </Button>
  );

  return (
    <Panel title="Add a change">
      <div className="border-b px-4 py-3">
        <TextField
          type="search"
          data-search
          label="Cluster, ClusterGroup or GitRepo"
          placeholder="Search by name"
          value={search}
          onChange={setSearch}
        />
      </div>
      <ListView noun="objects" query={query} empty={{ title: "There are none" }} onClear={() => setSearch("")}>
        {({ rows, matched }) => (
          <Scroller label="Objects to change" className="max-h-60">
            <ul className="divide-y *:px-4 *:py-1.5">
              {rows.map((row) => (
                <li key={row.id} className="flex items-center gap-1.5">
                  <div className="min-w-0 flex-1 font-medium wrap-anywhere">
                    <TwoLines below={`${row.kind}, ${row.namespace}`}>{row.name}</TwoLines>
                  </div>
                  {objectButton(row, "edit", "Try editing")}
                  {objectButton(row, "delete", "Try deleting")}
                </li>
              ))}
              {matched > rows.length && (
                <li className="text-muted">Search to find the other {formatNumber(matched - rows.length)}.</li>
              )}
            </ul>
          </Scroller>
        )}
      </ListView>
      <div className="space-y-2 border-t px-4 py-3">
        <p className="caption">
          Or the Bundles from <code className="font-mono">fleet apply -o - GITREPO PATH…</code>
        </p>
        <div className="flex flex-wrap gap-2">
          <Button onClick={addPaste}>
            <ClipboardPaste /> Paste YAML
          </Button>
          <FileButton onChoose={addFile}>
            <Upload /> Choose a file…
          </FileButton>
        </div>
        {problem && (
          <p role="alert" className="font-medium text-danger wrap-anywhere">
            {problem}
          </p>
        )}
      </div>
    </Panel>
  );
}
