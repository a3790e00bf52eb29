import { ClipboardPaste, FileText, Pencil, Trash2, X } from "lucide-react";
import dynamic from "next/dynamic";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Loading } from "@/components/ui/list/loading";
import type { Look } from "@/components/ui/tone";
import type { WhatIfEntry } from "./trials";

const YamlEditor = dynamic(() => import("@/components/ui/diff/yaml-editor").then((module) => module.YamlEditor), {
  ssr: false,
  loading: () => <Loading what="the editor" />,
});

const LOOKS: Record<WhatIfEntry["action"], Look> = {
  edit: { label: "Edit", tone: "info", icon: Pencil },
  delete: { label: "Delete", tone: "deletion", icon: Trash2 },
  paste: { label: "Apply", tone: "info", icon: ClipboardPaste },
  file: { label: "Apply", tone: "info", icon: FileText },
};

interface Props {
  trial: WhatIfEntry;
  onChange: (trial: WhatIfEntry) => void;
  onRemove: () => void;
}

export function TrialItem({ trial, onChange, onRemove }: Props) {
  const { action, title, text } = trial;
  return (
    <li className="space-y-1.5 px-4 py-2">
      <div className="flex items-center gap-2">
        <Badge {...LOOKS[action]} />
        <span className="min-w-0 flex-1 font-semibold wrap-anywhere">{title}</span>
        <Button variant="icon" className="-mr-2" title="Leave out" aria-label={`Leave out ${title}`} onClick={onRemove}>
          <X />
        </Button>
      </div>
      {(action === "edit" || action === "paste") && (
        <YamlEditor label={title} initial={text} onChange={(edited) => onChange({ ...trial, text: edited })} />
      )}
    </li>
  );
}
