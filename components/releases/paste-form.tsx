import { useId, useState } from "react";
import { Button } from "@/components/ui/button";
import { FileButton } from "@/components/ui/file-button";
import { textOfUpload } from "@/lib/base/file-text";
import type { Pasted } from "./use-pasted";

const LARGEST_FILE = 2 ** 20;
const LONGEST_QUOTE = 200;

interface Props extends Pasted {
  /** Why the server refused the text that was last compared. */
  refusal?: string;
  onChange: (pasted: Pasted) => void;
}

export function PasteForm({ text, compared, refusal, onChange }: Props) {
  const [fileProblem, setFileProblem] = useState<string>();
  const problemId = useId();
  const problem = fileProblem ?? refusal;
  const line = Number(fileProblem ? undefined : refusal?.match(/\bline (\d+)/i)?.[1]);
  const quote = compared?.split(/\r\n?|\n/)[line - 1];

  const compare = (wanted: string) => {
    setFileProblem(undefined);
    onChange({ text: wanted, compared: wanted });
  };
  const open = (file: File) => {
    if (file.size > LARGEST_FILE) return setFileProblem(`${file.name} is larger than 1 MiB.`);
    textOfUpload(file).then(compare, (error: Error) =>
      setFileProblem(`${file.name} could not be read. ${error.message}`),
    );
  };

  return (
    <div className="card space-y-2 p-4">
      <label className="block space-y-1">
        <span className="caption block">Values, as YAML or JSON</span>
        <textarea
          rows={7}
          wrap="off"
          spellCheck={false}
          autoComplete="off"
          aria-invalid={Boolean(problem)}
          aria-describedby={problem && problemId}
          className="control block h-auto! w-full py-2 font-mono text-xs! aria-invalid:border-danger"
          value={text}
          onChange={(event) => onChange({ text: event.target.value, compared })}
        />
      </label>
      {problem && (
        <div id={problemId} role="alert" className="space-y-1 wrap-anywhere">
          <p className="font-medium text-danger">{problem}</p>
          {quote && (
            <pre className="rounded-md border bg-sunken px-2.5 py-1.5 font-mono text-xs whitespace-pre-wrap">
              <span className="text-muted">{line} | </span>
              {quote.slice(0, LONGEST_QUOTE)}
            </pre>
          )}
        </div>
      )}
      <div className="flex flex-wrap items-center gap-2">
        <Button variant="primary" onClick={() => compare(text)}>
          Compare
        </Button>
        <FileButton onChoose={open}>Choose a file…</FileButton>
        <p className="text-xs text-muted">
          {compared !== undefined && text !== compared
            ? "Edited since it was compared."
            : "It is not stored. This tab remembers it until you reload."}
        </p>
      </div>
    </div>
  );
}
