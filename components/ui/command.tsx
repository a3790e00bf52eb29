import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { Button } from "./button";
import { Scroller } from "./scroller";

export function Command({ label, text }: { label: string; text: string }) {
  const [copied, setCopied] = useState<{ text: string; ok: boolean }>();
  const result = copied?.text === text ? copied : undefined;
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
        <Scroller label={label} className="max-h-40 flex-1">
          <pre className="px-2.5 py-2 font-mono text-xs">{text}</pre>
        </Scroller>
        <Button variant="icon" aria-label={`Copy: ${label}`} onClick={copy} onBlur={() => setCopied(undefined)}>
          {result?.ok ? <Check /> : <Copy />}
        </Button>
      </div>
      <p aria-live="polite" className={result?.ok === false ? "text-xs text-danger" : "sr-only"}>
        {result && (result.ok ? "Copied" : "The browser refused to copy. Select the text instead.")}
      </p>
    </div>
  );
}
