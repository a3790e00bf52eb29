import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { Button } from "./button";
import { Scroller } from "./scroller";

export function Command({ label, text, tall }: { label: string; text: string; tall?: boolean }) {
  const [copied, setCopied] = useState<{ text: string; ok: boolean }>();
  const result = copied?.text === text ? copied : undefined;
  const placeholder = text.match(/context='(CONTEXT_OF_[^']+)'/)?.[1];
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied({ text, ok: true });
    } catch {
      setCopied({ text, ok: false });
    }
  };
  return (
    <div>
      <div className="flex items-start rounded-md border bg-sunken">
        <Scroller label={label} className={`flex-1 ${tall ? "max-h-72" : "max-h-40"}`}>
          <pre className="px-2.5 py-2 font-mono text-xs">{text}</pre>
        </Scroller>
        <Button variant="icon" aria-label={`Copy: ${label}`} onClick={copy} onBlur={() => setCopied(undefined)}>
          {result?.ok ? <Check /> : <Copy />}
        </Button>
      </div>
      {placeholder && (
        <p className="mt-1 text-xs text-muted wrap-anywhere">
          Replace <code>{placeholder}</code> with your kubeconfig's context for that cluster.
        </p>
      )}
      <p aria-live="polite" className={result?.ok === false ? "text-xs text-danger" : "sr-only"}>
        {result && (result.ok ? "Copied" : "The browser refused to copy. Select the text instead.")}
      </p>
    </div>
  );
}
